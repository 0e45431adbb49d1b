#include "watch/wording.h"

namespace shardwire::watch {
namespace {

void WriteShownText(JsonWriter& json, std::string_view name, std::string_view text) {
  json.FieldUnlessEmpty(name,
                        text.size() <= kMaxShownBytes ? text : ValidUtf8(text, kMaxShownBytes));
}

}  // namespace

void WriteShown(const std::vector<catalog::Named>& show, const Fields& listing, JsonWriter& json) {
  for (const auto& [name, pointer] : show) {
    const Fields holder = pointer.HolderIn(listing);
    const std::string& step = pointer.steps.back();
    const auto value = holder.Find(step);
    if (!value) continue;
    if (value->is_string()) {
      WriteShownText(json, name, value->get_string().value_unsafe());
    } else if (value->is_bool()) {
      json.Field(name, value->get_bool().value_unsafe());
    } else if (const auto whole = holder.Integer(step)) {
      json.Field(name, *whole);
    } else if (value->is_number()) {
      json.Field(name, value->get_double().value_unsafe());
    }
  }
}

void WriteKey(const catalog::Thing& thing, const Word& key, const Fields& listing,
              JsonWriter& json) {
  if (const auto number = listing.Integer(thing.key)) {
    json.Key(thing.key).Value(*number);
  } else {
    json.Key(thing.key).Value(key.view());
  }
}

std::string RemovalOf(const Fields& removal) {
  std::string text;
  JsonWriter json(text);
  WriteShownText(json.BeginObject(), "removal", removal.Text("cause"));
  WriteShownText(json, "goods", removal.Text("goods"));
  json.Field("reclaimBy", removal.Time("reclaimBy")).EndObject();
  return text;
}

void WriteMembers(const Fields& alert, JsonWriter& json,
                  std::initializer_list<std::string_view> left_out) {
  for (const auto [name, value] : alert.members()) {
    if (name == "kind" || name == "text" || name == "expiresAt" || name == "initial" ||
        std::ranges::count(left_out, name) > 0)
      continue;
    if (value.is_string()) {
      json.Key(name).Value(value.get_string().value_unsafe());
    } else if (value.is_int64()) {
      json.Key(name).Value(value.get_int64().value_unsafe());
    } else {
      json.Key(name).Raw(simdjson::minify(value));
    }
  }
}

std::string TextOf(const catalog::Things& things, std::string_view shard, const Fields& alert,
                   std::string_view cause, catalog::Screen screen) {
  const Symbol name(alert.Text("rule"));
  const auto [thing, rule] = things.FindRule(name);
  const auto field = [&](std::string_view wanted) {
    if (wanted == "shard" || wanted == "cause") return Cat(wanted == "shard" ? shard : cause);
    const auto value = alert.Find(wanted);
    if (!value) return std::string();
    return value->is_string()  ? OnOneLine(value->get_string().value_unsafe())
           : value->is_int64() ? Cat(value->get_int64().value_unsafe())
                               : simdjson::minify(*value);
  };
  std::string_view phrase = things.PhraseOf(
      catalog::IsLoginRule(name) || name == catalog::kShardDown ? name.view() : "retired");
  if (rule == nullptr) return catalog::Say(phrase, field, screen);
  phrase = alert.Has("outcome") ? thing->outcome : rule->say;
  if (phrase.empty()) phrase = things.PhraseOf(alert.Has("outcome") ? "outcome" : "alert");
  const std::string label = catalog::Say(thing->label, field, screen);
  return catalog::Say(
      phrase, [&](std::string_view wanted) { return wanted == "label" ? label : field(wanted); },
      [screen](std::string_view wanted, std::string value) {
        return wanted == "label" ? value : screen(wanted, std::move(value));
      });
}

}  // namespace shardwire::watch
