#include "upkeep/redactor.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/built_in.h"
#include "base/text.h"
#include "event/own_kinds.h"
#include "json/edit.h"
#include "json/fields.h"
#include "json/writer.h"

namespace shardwire::upkeep {
namespace {

bool HasWord(std::string_view text, std::string_view word) {
  const auto is_letter = [text](std::size_t at) {
    return at < text.size() && absl::ascii_isalnum(text[at]);
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    if (!is_letter(at - 1) && !is_letter(at + word.size())) return true;
  }
  return false;
}

// A rejected line is as the emitter wrote it, and many write \u00e9 for a letter beyond ASCII.
std::string WithoutEscapes(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view escape = text.substr(i, text.substr(i).starts_with("\\u") ? 6 : 2);
    if (std::string letter; text[i] == '\\' && absl::CUnescape(Absl(escape), &letter)) {
      plain += letter;
      i += escape.size() - 1;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

}  // namespace

Redactor::Redactor(std::string acct, std::string shard, const catalog::Catalog& catalog,
                   catalog::Things things)
    : acct_(std::move(acct)),
      shard_(std::move(shard)),
      catalog_(catalog),
      things_(std::move(things)) {}

Redactor::Layout& Redactor::LayoutOf(std::string_view type, const Fields& event) {
  const std::string_view urn = event.Text("dataschema");
  const auto [entry, is_new] = layouts_.try_emplace(std::string(urn));
  Layout& layout = entry->second;
  if (!is_new || urn.empty() || type == kFrameRejected.name) return layout;
  int protocol = 0;
  std::from_chars(urn.data() + urn.find(":v") + 2, urn.data() + urn.size(), protocol);
  if (IsOwnKind(type)) {
    layout = {{"/acct", "/items/*/acct"},
              schema::Schema::Compile(FindBuiltIn(SchemaPathOf({type})).value_or("{}")).value()};
  } else if (const catalog::Kind* kind = catalog_.Find(type, protocol)) {
    const auto& accounts = catalog_.overlay().kinds.at(std::string(type)).accounts;
    if (!accounts) return layout;
    layout = {*accounts, kind->schema};
    layout.accounts.emplace_back("/derived/acct");
    if (kind->thing != nullptr) layout.accounts.push_back(kind->thing->owner.Text());
  }
  return layout;
}

bool Redactor::IsSearched(Layout& layout, const std::string& pointer) {
  if (!layout.schema || std::ranges::count(layout.accounts, pointer) > 0 ||
      std::ranges::count(layout.accounts, pointer + "/*") > 0)
    return true;
  const auto [entry, is_new] = layout.searched.try_emplace(pointer);
  const std::size_t last = pointer.rfind('/');
  if (is_new) {
    entry->second = std::ranges::none_of(
        layout.schema->NamesAt(pointer.substr(0, last)),
        [&](std::string_view name) { return PointerStep(name) == pointer.substr(last); });
  }
  return entry->second;
}

void Redactor::Find(simdjson::dom::element value, const std::string& pointer, Layout& layout,
                    bool any_word) {
  if (value.is_object()) {
    for (const auto [key, member] : simdjson::dom::object(value)) {
      if (pointer.empty() && (key == "kind" || (any_word && key == "code"))) continue;
      const std::string inner = pointer + PointerStep(key);
      // A list may be kept by name.
      if (!any_word && LowerCase(key) == acct_ && IsSearched(layout, inner))
        mentions_.push_back(inner);
      Find(member, inner, layout, any_word);
    }
  } else if (value.is_array()) {
    for (const simdjson::dom::element item : simdjson::dom::array(value))
      Find(item, item.is_object() ? pointer + "/*" : pointer, layout, any_word);
  } else if (value.is_string()) {
    const std::string text = LowerCase(value.get_string().value_unsafe());
    if (any_word ? HasWord(text, acct_) || HasWord(LowerCase(WithoutEscapes(text)), acct_)
                 : text == acct_ && IsSearched(layout, pointer))
      mentions_.push_back(pointer);
  }
}

// Without any other field, the event is still somebody else's, and of use.
bool Redactor::IsTheirs(const Record& record) const {
  constexpr std::array<std::string_view, 3> kOwners = {"/acct", "/ownerAcct", "/derived/acct"};
  const catalog::Thing* thing = things_.OfKind(record.type());
  return LowerCase(record.route().subject) == acct_ ||
         std::ranges::any_of(mentions_, [&](const std::string& pointer) {
           return std::ranges::count(kOwners, pointer) > 0 ||
                  (thing != nullptr && pointer == thing->owner.Text()) ||
                  (record.type() == kFrameRejected.name &&
                   (pointer == "/message" || pointer == "/pointer"));
         });
}

void Redactor::Edit(const Record& record, Batch& out) {
  mentions_.clear();
  Route route = record.route();
  const std::string_view type = record.type();
  const bool is_of_shard = shard_.empty() || shard_ == route.shard;
  simdjson::dom::element root;
  if (is_of_shard && !type.empty() && type != kAccountErased.name && !route.shard.empty() &&
      parser_.parse(record.event.data(), record.event.size()).get(root) == simdjson::SUCCESS) {
    const Fields event(root);
    if (const auto data = event.Find("data"))
      Find(*data, "", LayoutOf(type, event), type == kFrameRejected.name);
  }
  if (is_of_shard && record.origin == Origin::kTombstone && LowerCase(route.subject) == acct_)
    mentions_.emplace_back();
  if (mentions_.empty()) {
    out.Append(route, record.event);
    return;
  }
  changed_ += record.is_event() ? 1 : 0;
  if (!IsTheirs(record)) {
    // An alert's words may repeat the field.
    if (IsOwnKind(type)) mentions_.insert(mentions_.end(), {"/text", "/items/*/text"});
    for (std::string& pointer : mentions_) pointer.insert(0, "/data");
    out.Append(route, WithoutFields(record.event, mentions_));
  } else if (route.tombstone && LowerCase(route.subject) != acct_) {
    route.origin = Origin::kTombstone;  // Kafka may have yet to get it.
    out.Append(route, "");
  } else {
    out.Append({.origin = Origin::kNote}, "");
  }
}

}  // namespace shardwire::upkeep
