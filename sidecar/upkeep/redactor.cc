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

// Whether any key or text is that name. Nearly every event fails this, and needs no closer look.
bool Holds(simdjson::dom::element value, std::string_view name) {
  // No letter takes over three times the bytes of its lower case.
  const auto is_name = [name](std::string_view text) {
    return text.size() <= 3 * name.size() && LowerCase(text) == name;
  };
  if (value.is_object()) {
    for (const auto [key, member] : simdjson::dom::object(value)) {
      if (is_name(key) || Holds(member, name)) return true;
    }
  } else if (value.is_array()) {
    for (const simdjson::dom::element item : simdjson::dom::array(value)) {
      if (Holds(item, name)) return true;
    }
  }
  return value.is_string() && is_name(value.get_string().value_unsafe());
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

std::optional<bool> Redactor::IsSearchedInThing(std::string_view rule,
                                                std::string_view name) const {
  const auto [thing, found] = things_.FindRule(Symbol(rule));
  if (thing == nullptr) return std::nullopt;
  std::string source = name == thing->key ? PointerStep(name) : "";
  for (const auto* list : {&thing->show, &found->show}) {
    const auto shown = std::ranges::find(*list, name, &catalog::Named::name);
    if (shown != list->end()) source = shown->pointer.Text();
  }
  if (source.empty()) return std::nullopt;
  const auto kind = catalog_.overlay().kinds.find(thing->listed);
  return kind == catalog_.overlay().kinds.end() || !kind->second.accounts ||
         source == thing->owner.Text() || std::ranges::count(*kind->second.accounts, source) > 0;
}

void Redactor::Find(simdjson::dom::element value, const std::string& pointer,
                    const std::string& place, Layout& layout, std::string_view type) {
  const bool any_word = type == kFrameRejected.name;
  if (value.is_object()) {
    const std::string_view rule = IsOwnKind(type) ? Fields(value).Text("rule") : "";
    const std::size_t before = mentions_.size();
    for (const auto [key, member] : simdjson::dom::object(value)) {
      if (pointer.empty() && (key == "kind" || (any_word && key == "code"))) continue;
      const std::string inner = pointer + PointerStep(key);
      // A list may be kept by name.
      if (!any_word && LowerCase(key) == acct_ && IsSearched(layout, inner))
        mentions_.push_back(place + PointerStep(key));
      const std::optional<bool> is_searched =
          !rule.empty() && member.is_string() &&
                  LowerCase(member.get_string().value_unsafe()) == acct_
              ? IsSearchedInThing(rule, key)
              : std::nullopt;
      if (!is_searched) Find(member, inner, place + PointerStep(key), layout, type);
      if (is_searched == true) mentions_.push_back(place + PointerStep(key));
    }
    // An alert's words may repeat the field.
    if (!rule.empty() && mentions_.size() > before &&
        HasWord(LowerCase(Fields(value).Text("text")), acct_))
      mentions_.push_back(place + "/text");
  } else if (value.is_array()) {
    int index = 0;
    for (const simdjson::dom::element item : simdjson::dom::array(value)) {
      const std::size_t found = mentions_.size();
      Find(item, item.is_object() ? pointer + "/*" : pointer, Cat(place, "/", index++), layout,
           type);
      // A list that holds the name goes whole.
      if (!item.is_object() && mentions_.size() > found) {
        mentions_.resize(found);
        return mentions_.push_back(place);
      }
    }
  } else if (value.is_string()) {
    const std::string text = LowerCase(value.get_string().value_unsafe());
    if (any_word ? HasWord(text, acct_) || HasWord(LowerCase(WithoutEscapes(text)), acct_)
                 : text == acct_ && IsSearched(layout, pointer))
      mentions_.push_back(place);
  }
}

// Without any other field, the event is still somebody else's, and of use.
bool Redactor::IsTheirs(const Record& record) const {
  constexpr std::array<std::string_view, 3> kOwners = {"/acct", "/ownerAcct", "/derived/acct"};
  const catalog::Thing* thing = things_.OfKind(record.type());
  return LowerCase(record.route().subject) == acct_ || record.route().IsKeyless() ||
         std::ranges::any_of(mentions_, [&](const std::string& pointer) {
           if (thing != nullptr) return pointer == thing->owner.Text() || pointer == kOwners.back();
           return std::ranges::count(kOwners, pointer) > 0 ||
                  (record.type() == kFrameRejected.name &&
                   (pointer == "/message" || pointer == "/pointer"));
         });
}

std::optional<std::string> Redactor::Redacted(const Record& record) {
  mentions_.clear();
  const std::string_view type = record.type();
  simdjson::dom::element root;
  if ((!shard_.empty() && shard_ != record.shard()) || type.empty() ||
      type == kAccountErased.name || record.shard().empty() ||
      parser_.parse(record.event.data(), record.event.size()).get(root) != simdjson::SUCCESS)
    return std::nullopt;
  const Fields event(root);
  if (const auto data = event.Find("data");
      data && (type == kFrameRejected.name || Holds(*data, acct_)))
    Find(*data, "", "", LayoutOf(type, event), type);
  if (record.kept && LowerCase(record.route().subject) == acct_) return "";
  if (mentions_.empty()) return std::nullopt;
  if (IsTheirs(record)) return "";
  for (std::string& pointer : mentions_) pointer.insert(0, "/data");
  return WithoutFields(record.event, mentions_);
}

void Redactor::Edit(const Record& record, Batch& out) {
  const std::optional<std::string> redacted = Redacted(record);
  Route route = record.route();
  changed_ += redacted && record.is_event() ? 1 : 0;
  if (!redacted || !redacted->empty()) {
    out.Append(route, redacted ? *redacted : record.event);
  } else if ((route.tombstone && route.topic != kNoticesTopic) || route.IsKeyless()) {
    route.origin = Origin::kTombstone;  // Kafka may have yet to get it.
    route.tombstone = true;
    out.Append(route, "");
  } else {
    out.Append({.origin = Origin::kNote}, "");
  }
  if (route.IsKeyless() && route.origin == Origin::kTombstone) keyless_.Append(route, "");
}

}  // namespace shardwire::upkeep
