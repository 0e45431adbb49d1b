#include "intake/redactor.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "base/text.h"
#include "event/own_kinds.h"
#include "json/edit.h"
#include "json/fields.h"
#include "json/writer.h"

namespace shardwire::intake {
namespace {

// Without any other member, the event is still somebody else's, and of use.
bool MakesItTheirs(const std::string& pointer) {
  constexpr std::array<std::string_view, 5> kOwners = {
      "/data/acct", "/data/ownerAcct", "/data/derived/acct", "/data/message", "/data/pointer"};
  return pointer.empty() || std::count(kOwners.begin(), kOwners.end(), pointer) > 0;
}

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

// We know which fields of these hold an account. In any other kind, any field may.
bool IsOfTheProtocol(std::string_view type) {
  constexpr std::array<std::string_view, 6> kFamilies = {"house.", "vendor.", "account.",
                                                         "alert.", "server.", "sweep."};
  return std::any_of(kFamilies.begin(), kFamilies.end(),
                     [type](std::string_view family) { return type.starts_with(family); });
}

}  // namespace

void Redactor::Edit(const Record& record, Batch& out) {
  mentions_.clear();
  Route route = record.route();
  simdjson::dom::element root;
  if ((shard_.empty() || shard_ == route.shard) && record.origin != Origin::kTombstone &&
      parser_.parse(record.event.data(), record.event.size()).get(root) == simdjson::SUCCESS) {
    const Fields event(root);
    const std::string_view type = event.Text("type");
    const bool has_our_fields =
        record.origin == Origin::kNote || (IsOfTheProtocol(type) && event.Has("dataschema"));
    const Match match = type == kFrameRejected.name ? Match::kAnyWord
                        : has_our_fields            ? Match::kAccountFields
                                                    : Match::kAnyField;
    if (const Fields data = event.Object("data"); data && type != kAccountErased.name)
      Find(data.members(), "/data", match);
  }
  if (record.origin == Origin::kTombstone && (route.topic == kNoticesTopic || route.kept) &&
      LowerCase(route.subject) == acct_) {
    mentions_.emplace_back();
  }
  if (mentions_.empty()) {
    out.Append(route, record.event);
    return;
  }
  changed_ += record.is_event() ? 1 : 0;
  if (std::none_of(mentions_.begin(), mentions_.end(), MakesItTheirs)) {
    out.Append(route, WithoutFields(record.event, mentions_));
  } else if (route.tombstone && LowerCase(route.subject) != acct_) {
    route.origin = Origin::kTombstone;  // Kafka may have yet to get it.
    out.Append(route, "");
  } else {
    out.Append({.origin = Origin::kNote}, "");
  }
}

void Redactor::Find(simdjson::dom::object object, const std::string& pointer, Match match) {
  for (const auto [key, member] : object) {
    if (key == "kind" || key == "code") continue;
    if (member.is_object() && (match != Match::kAnyField || LowerCase(key) != acct_)) {
      Find(simdjson::dom::object(member), pointer + PointerStep(key), match);
    } else if (Names(member, key, match) ||
               (match == Match::kAnyField && LowerCase(key) == acct_)) {
      mentions_.push_back(pointer + PointerStep(key));
    }
  }
}

bool Redactor::Names(simdjson::dom::element value, std::string_view key, Match match) const {
  if (value.is_object()) {
    const simdjson::dom::object members(value);
    for (const auto member : members) {
      if (Names(member.value, member.key, match)) return true;
    }
  } else if (value.is_array()) {
    // No list of texts in the protocol holds accounts, but a shard may add one.
    const bool is_ours = key == "properties" || key == "warnings";
    for (const simdjson::dom::element item : simdjson::dom::array(value)) {
      if (Names(item, is_ours ? key : "acct", match)) return true;
    }
  } else if (value.is_string() &&
             (match != Match::kAccountFields || absl::EndsWithIgnoreCase(Absl(key), "acct"))) {
    const std::string text = LowerCase(value.get_string().value_unsafe());
    return match == Match::kAnyWord
               ? HasWord(text, acct_) || HasWord(LowerCase(WithoutEscapes(text)), acct_)
               : text == acct_;
  }
  return false;
}

}  // namespace shardwire::intake
