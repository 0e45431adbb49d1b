#include "json/edit.h"

#include <rapidjson/document.h>
#include <rapidjson/pointer.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>

#include "base/status.h"

namespace shardwire {
namespace {

using rapidjson::Document;
using rapidjson::Value;

template <typename Change>
std::string Rewrite(std::string_view json, Change change) {
  Document document;
  // Through simdjson's spelling, since RapidJSON refuses a few valid numbers, such as 0e999.
  simdjson::dom::parser parser;
  const std::string plain = simdjson::minify(parser.parse(json.data(), json.size()).value_unsafe());
  document.Parse<rapidjson::kParseFullPrecisionFlag>(plain.data(), plain.size());
  SW_ASSERT(document.IsObject());
  change(document);
  rapidjson::StringBuffer buffer;
  rapidjson::Writer writer(buffer);
  document.Accept(writer);
  return {buffer.GetString(), buffer.GetSize()};
}

Value Name(const rapidjson::Pointer::Token& token, Document& document) {
  return {token.name, token.length, document.GetAllocator()};
}

// The object that holds a pointer's last step, made where it is missing or null.
Value* MakeParent(Value& root, const rapidjson::Pointer& pointer, Document& document) {
  Value* parent = &root;
  for (std::size_t i = 0; parent->IsObject(); ++i) {
    if (i + 1 == pointer.GetTokenCount()) return parent;
    const rapidjson::Pointer::Token& step = pointer.GetTokens()[i];
    if (!parent->HasMember(step.name)) {
      parent->AddMember(Name(step, document), Value(), document.GetAllocator());
    }
    parent = &(*parent)[step.name];
    if (parent->IsNull()) parent->SetObject();
  }
  return nullptr;
}

void Rename(Value& root, std::string_view from, std::string_view to, Document& document) {
  if (const std::size_t star = from.find("/*/"); star != std::string_view::npos) {
    Value* array = rapidjson::Pointer(from.data(), star).Get(root);
    if (array == nullptr || !array->IsArray()) return;
    for (Value& item : array->GetArray()) {
      Rename(item, from.substr(star + 2), to.substr(star + 2), document);
    }
    return;
  }
  const rapidjson::Pointer source(from.data(), from.size());
  const rapidjson::Pointer target(to.data(), to.size());
  Value* found = source.Get(root);
  if (found == nullptr) return;
  Value moved(*found, document.GetAllocator());
  if (MakeParent(root, target, document) == nullptr) return;
  source.Erase(root);
  MakeParent(root, target, document)
      ->AddMember(Name(target.GetTokens()[target.GetTokenCount() - 1], document), moved,
                  document.GetAllocator());
}

bool IsAt(simdjson::dom::element root, std::string_view pointer) {
  const std::size_t star = pointer.find("/*/");
  const auto found = root.at_pointer(pointer.substr(0, star));
  if (star == std::string_view::npos) return found.error() == simdjson::SUCCESS;
  simdjson::dom::array items;
  return found.get(items) == simdjson::SUCCESS &&
         std::any_of(items.begin(), items.end(), [&](simdjson::dom::element item) {
           return IsAt(item, pointer.substr(star + 2));
         });
}

}  // namespace

bool RenamesAny(simdjson::dom::element root, std::span<const FieldRename> renames) {
  return std::ranges::any_of(renames,
                             [root](const FieldRename& one) { return IsAt(root, one.from); });
}

std::string WithRenamedFields(std::string_view json, std::span<const FieldRename> renames) {
  return Rewrite(json, [renames](Document& document) {
    for (const FieldRename& rename : renames) Rename(document, rename.from, rename.to, document);
  });
}

std::string WithKind(std::string_view json, std::string_view kind) {
  return Rewrite(
      json, [kind](Document& document) { document["kind"].SetString(kind.data(), kind.size()); });
}

std::string WithoutFields(std::string_view json, std::span<const std::string> pointers) {
  return Rewrite(json, [pointers](Document& document) {
    for (const std::string& pointer : pointers)
      rapidjson::Pointer(pointer.data(), pointer.size()).Erase(document);
  });
}

std::string WithoutItems(std::string_view event) {
  thread_local simdjson::ondemand::parser parser;
  const simdjson::padded_string padded(event);
  auto document = parser.iterate(padded);
  std::size_t start = 0;  // Of the member, with its quote.
  for (auto field : document["data"].get_object()) {
    const std::size_t at = field.key().value().raw() - 1 - padded.data();
    if (start != 0) return std::string(event.substr(0, start)).append(event.substr(at));
    if (field.unescaped_key().value() == "items") start = at;
  }
  if (start == 0) return std::string(event);
  // It is the last, and `data` is the event's last. It is never the only one.
  return std::string(event.substr(0, event.rfind(',', start))).append("}}");
}

std::string Minified(std::string_view json) {
  std::string minified(json.size() + simdjson::SIMDJSON_PADDING, '\0');
  std::size_t size = 0;
  SW_ASSERT(simdjson::minify(json.data(), json.size(), minified.data(), size) == simdjson::SUCCESS);
  minified.resize(size);
  return minified;
}

}  // namespace shardwire
