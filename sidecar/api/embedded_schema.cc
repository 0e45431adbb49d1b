#include "api/embedded_schema.h"

#include <simdjson.h>

#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "json/writer.h"
#include "schema/compiler.h"

namespace shardwire::api {
namespace {

using simdjson::dom::element;

bool HoldsValues(std::string_view keyword) {
  return keyword == "const" || keyword == "enum" || keyword == "default" || keyword == "examples";
}

bool HoldsDefinitions(std::string_view keyword) {
  return keyword == "definitions" || keyword == "$defs";
}

bool HoldsNamedSchemas(std::string_view keyword) {
  return HoldsDefinitions(keyword) || keyword == "properties" || keyword == "patternProperties" ||
         keyword == "dependencies" || keyword == "dependentSchemas";
}

// A keyword's name in draft-07.
std::string Renamed(std::string_view keyword, simdjson::dom::object keywords) {
  if (keyword == "prefixItems") return "items";
  if (keyword == "items" && keywords["prefixItems"].is_array()) return "additionalItems";
  if (keyword == "$id") return "x-id";
  // Branches may overlap once their enumerations are open.
  if (keyword == "oneOf" && !keywords["anyOf"].is_array()) return "anyOf";
  if (keyword == "dependentSchemas" && !keywords["dependentRequired"].is_object())
    return "dependencies";
  if (keyword == "dependentRequired") return "dependencies";
  // AsyncAPI gives `discriminator` a meaning of its own.
  const bool has_no_spelling =
      keyword.starts_with("unevaluated") || keyword.ends_with("Contains") ||
      keyword.ends_with("nchor") || keyword == "dependentSchemas" || keyword == "id" ||
      keyword == "discriminator" || (keyword == "contains" && keywords["minContains"].is_number());
  return Cat(has_no_spelling ? "x-" : "", keyword);
}

std::string AsFragment(std::string_view pointer) {
  std::string fragment = "#";
  for (const char c : pointer) {
    if (absl::ascii_isalnum(c) || std::string_view("/~$-_.").find(c) != std::string_view::npos) {
      fragment += c;
    } else {
      fragment += Cat("%", absl::Hex(static_cast<unsigned char>(c), absl::kZeroPad2));
    }
  }
  return fragment;
}

bool Has(simdjson::dom::object keywords, std::string_view keyword) {
  return keywords[keyword].error() == simdjson::SUCCESS;
}

struct Place {
  std::string before;  // A pointer into the schema.
  std::string after;   // A pointer into the larger document.
  std::string title;
  // What the schema around this one says of the same value.
  std::map<std::string_view, element> inherited = {};
  bool is_condition = false;

  Place Within(std::string_view key, std::string_view new_key) const {
    return {before + PointerStep(key), after + PointerStep(new_key), title, {}, is_condition};
  }

  void Inherit(simdjson::dom::object keywords, std::string_view keyword) {
    if (Has(keywords, keyword)) inherited.emplace(keyword, keywords[keyword].value_unsafe());
  }
};

// A later release may add a word, and a type that lists the words would refuse it.
bool ListsWords(simdjson::dom::object keywords, const Place& place) {
  simdjson::dom::array values;
  if (place.is_condition || keywords["enum"].get(values) != simdjson::SUCCESS) return false;
  bool has_word = false;
  for (const element value : values) {
    if (!value.is_string() && !value.is_null()) return false;
    has_word = has_word || value.is_string();
  }
  return has_word;
}

class Embedder {
 public:
  explicit Embedder(const schema::Compiled& compiled) : compiled_(compiled) {}

  // A reference may point forwards, so only a second call resolves them all.
  std::string Write(std::string_view home, std::string_view title) {
    titles_.clear();
    std::string text;
    JsonWriter json(text);
    WriteSchema(json, compiled_.nodes.front().source, {"", std::string(home), std::string(title)});
    return text;
  }

 private:
  void WriteSchema(JsonWriter& json, element schema, const Place& place) {
    moved_[place.before] = place.after;
    simdjson::dom::array items;
    simdjson::dom::object keywords;
    if (schema.get(keywords) == simdjson::SUCCESS) {
      WriteKeywords(json, keywords, place);
    } else if (schema.get(items) == simdjson::SUCCESS) {
      json.BeginArray();
      std::size_t count = 0;
      for (const element item : items) {
        const std::string index = Cat(count++);
        Place inner = place.Within(index, index);
        inner.inherited = place.inherited;
        WriteAsObject(json, item, inner);
      }
      json.EndArray();
    } else {
      json.Raw(simdjson::minify(schema));
    }
  }

  // Modelina crashes on `true` and `false` as a property or a branch.
  void WriteAsObject(JsonWriter& json, element schema, const Place& place) {
    if (!schema.is_bool()) return WriteSchema(json, schema, place);
    moved_[place.before] = place.after;
    json.Raw(schema.get_bool().value_unsafe() ? "{}" : R"({"not":{}})");
  }

  // None of this narrows what the schema accepts. Returns whether it has written a title.
  bool WriteHints(JsonWriter& json, simdjson::dom::object keywords, const Place& place) {
    for (const auto& [keyword, value] : place.inherited) {
      if (!Has(keywords, keyword)) json.Key(keyword).Raw(simdjson::minify(value));
    }
    const bool lists_words = ListsWords(keywords, place);
    if (lists_words && !Has(keywords, "type") && !place.inherited.contains("type")) {
      bool has_null = false;
      for (const element value : simdjson::dom::array(keywords["enum"].value_unsafe()))
        has_null = has_null || value.is_null();
      json.OwnKey("type").Raw(has_null ? R"(["string","null"])" : R"("string")");
    }
    const bool is_object =
        Has(keywords, "type") &&
        absl::StrContains(simdjson::minify(keywords["type"].value_unsafe()), "object");
    // Generators take an object with no properties for an empty one.
    if (is_object && !Has(keywords, "properties") && !Has(keywords, "additionalProperties"))
      json.Field("additionalProperties", true);
    if (place.before.empty() && Has(keywords, "additionalProperties") &&
        !Has(keywords, "patternProperties"))
      json.OwnKey("patternProperties").Raw(R"({"^(kind|seq|t|derived)$":{}})");
    if (!place.before.empty() && !Has(keywords, "properties") &&
        (lists_words || !Has(keywords, "enum")) && !keywords["const"].is_object())
      return false;
    const int uses = ++titles_[place.title];
    json.Field("title", uses == 1 ? place.title : Cat(place.title, uses));
    return true;
  }

  void WriteKeywords(JsonWriter& json, simdjson::dom::object keywords, const Place& place) {
    const auto found = compiled_.by_place.find(place.before);
    const schema::Node* node = found == compiled_.by_place.end() ? nullptr : found->second;
    const bool is_reference = node != nullptr && node->target != nullptr;
    json.BeginObject();
    if (place.before.empty()) WriteOtherFiles(json, place);
    if (is_reference) WriteReference(json, *node, keywords, place);
    const bool is_titled = !is_reference && WriteHints(json, keywords, place);
    for (const auto [key, value] : keywords) {
      if (key == "$schema" || (is_titled && key == "title") || (is_reference && key == "$ref"))
        continue;
      if (is_reference && node->ref == nullptr && key == "allOf") continue;
      if (node != nullptr && key.starts_with("exclusiveM") && value.is_bool()) {
        const auto& bound = key == "exclusiveMinimum" ? node->number.exclusive_minimum
                                                      : node->number.exclusive_maximum;
        if (bound) json.Key(key).Raw(simdjson::minify(bound->written));
        continue;
      }
      // Draft-07 ignores what stands beside a $ref, and many tools do not.
      const bool is_ignored = is_reference && node->ref != nullptr && !HoldsDefinitions(key);
      const std::string name = is_ignored ? Cat("x-ignored-", key) : Renamed(key, keywords);
      json.Key(name == "enum" && !is_reference && ListsWords(keywords, place) ? "x-extensible-enum"
                                                                              : name);
      simdjson::dom::object named;
      if (HoldsValues(key)) {
        json.Raw(simdjson::minify(value));
      } else if (HoldsNamedSchemas(key) && value.get(named) == simdjson::SUCCESS) {
        WriteNamed(json, named, place.Within(key, name));
      } else {
        Place inner = place.Within(key, name);
        inner.is_condition = inner.is_condition || key == "if" || key == "not";
        if (key == "items")
          inner.title = absl::StrCat(absl::StripSuffix(place.title, "Items"), "Item");
        if (key == "anyOf" || key == "oneOf") inner.Inherit(keywords, "type");
        WriteSchema(json, value, inner);
      }
    }
    json.EndObject();
  }

  void WriteNamed(JsonWriter& json, simdjson::dom::object named, const Place& place) {
    json.BeginObject();
    for (const auto [name, schema] : named) {
      Place inner = place.Within(name, name);
      inner.title += TypeName(name);
      WriteAsObject(json.Key(name), schema, inner);
    }
    json.EndObject();
  }

  void WriteOtherFiles(JsonWriter& json, const Place& root) {
    if (compiled_.files.size() == 1) return;
    json.BeginObject("x-files");
    for (const auto& [name, file] : compiled_.files) {
      if (name.empty()) continue;
      WriteAsObject(json.Key(name), file.root(),
                    {name + "#", root.after + "/x-files" + PointerStep(name), root.title});
    }
    json.EndObject();
  }

  // AsyncAPI replaces the whole object that holds a $ref, so one with siblings is set apart.
  void WriteReference(JsonWriter& json, const schema::Node& node, simdjson::dom::object keywords,
                      const Place& place) {
    const bool has_siblings = keywords.size() > 1 || place.before.empty();
    if (has_siblings) json.BeginArray("allOf");
    for (std::size_t i = 0; i + 1 < node.logic.all_of.size(); ++i)
      WriteAsObject(json, node.logic.all_of[i]->source,
                    place.Within("allOf", "allOf").Within(Cat(i), Cat(i)));
    if (has_siblings) json.BeginObject();
    json.Field("$ref", AsFragment(moved_[node.target->place]));
    if (has_siblings) json.EndObject().EndArray();
  }

  const schema::Compiled& compiled_;
  std::map<std::string, std::string> moved_;  // From Place::before to Place::after.
  std::map<std::string, int> titles_;         // How often each was wanted.
};

}  // namespace

std::string TypeName(std::string_view words) {
  std::string name;
  bool within_word = false;
  for (const char c : words) {
    if (absl::ascii_isalnum(c)) name += within_word ? c : absl::ascii_toupper(c);
    within_word = absl::ascii_isalnum(c);
  }
  return name;
}

std::string EmbeddedSchema(const schema::Schema& schema, std::string_view home,
                           std::string_view type_name) {
  Embedder embedder(schema.compiled());
  embedder.Write(home, type_name);
  return embedder.Write(home, type_name);
}

}  // namespace shardwire::api
