#include "schema/compare_values.h"

#include <algorithm>
#include <array>
#include <limits>

#include "absl/strings/str_join.h"
#include "base/text.h"

namespace shardwire::schema {
namespace {

using Changes = std::vector<Change>;
using Values = std::map<std::string, Element>;  // By canonical form.

TypeSet DeclaredTypes(const Subschema& schema) {
  if (schema.Is(false)) return 0;
  const auto type = schema.Get("type");
  if (!type) return kAnyType;
  if (type->is_string()) return TypeNamed(AsString(*type));
  TypeSet types = 0;
  for (const Element name : AsArray(*type)) types |= TypeNamed(AsString(name));
  return types;
}

// None where the schema lists no values.
std::optional<Values> ListedValues(const Subschema& schema) {
  const auto list = schema.Get("enum");
  const auto only = schema.Get("const");
  if (!list && !only) return std::nullopt;
  Values values;
  if (list) {
    for (const Element value : AsArray(*list)) values.emplace(Canonical(value), value);
  } else {
    values.emplace(Canonical(*only), *only);
  }
  const TypeSet types = DeclaredTypes(schema);
  const std::string constant = only ? Canonical(*only) : "";
  std::erase_if(values, [&](const auto& value) {
    return (TypeOf(value.second) & types) == 0 || (only && value.first != constant);
  });
  return values;
}

// Whether `values` is all that `types` can hold, as true and false are for a boolean.
bool Exhausts(const Values& values, TypeSet types) {
  const auto count = std::count_if(values.begin(), values.end(), [types](const auto& value) {
    return (TypeOf(value.second) & types) != 0;
  });
  return (types & ~(kNull | kBoolean)) == 0 &&
         count == ((types & kNull) != 0 ? 1 : 0) + ((types & kBoolean) != 0 ? 2 : 0);
}

std::string OnlyIn(const Values& values, const Values& others) {
  std::vector<std::string> quoted;
  for (const auto& [canonical, value] : values) {
    if (!others.contains(canonical)) quoted.push_back(Quote(value));
  }
  return absl::StrJoin(quoted, ", ");
}

void CompareChoices(const Subschema& before, const Subschema& after, Changes& changes) {
  const TypeSet old_types = AllowedTypes(before);
  const TypeSet new_types = AllowedTypes(after);
  const auto was = ListedValues(before);
  const auto now = ListedValues(after);
  const std::string place = after.At((now ? after : before).Get("const") ? "const" : "enum").place;
  if (was && now) {
    if (const std::string gone = OnlyIn(*was, *now); !gone.empty())
      changes.push_back({place, "enum-narrowed", Breaks::kEmitters, "no longer allows " + gone});
    if (const std::string added = OnlyIn(*now, *was); !added.empty())
      changes.push_back({place, "enum-widened", Breaks::kConsumers, "now allows " + added});
    return;
  }
  if (old_types != new_types) {
    const bool lost = (old_types & ~new_types) != 0;
    const bool gained = (new_types & ~old_types) != 0;
    Change change{after.At("type").place, "type-changed", Breaks::kBoth,
                  Cat("was ", old_types == 0 ? "forbidden" : DescribeTypes(old_types),
                      ", and is now ", DescribeTypes(new_types))};
    if (lost != gained) {
      change.reason = lost ? "type-narrowed" : "type-widened";
      change.breaks = lost ? Breaks::kEmitters : Breaks::kConsumers;
    }
    changes.push_back(std::move(change));
  }
  if (now && !Exhausts(*now, old_types & new_types))
    changes.push_back(
        {place, "enum-narrowed", Breaks::kEmitters, "now allows only " + OnlyIn(*now, {})});
  if (was && !Exhausts(*was, old_types & new_types))
    changes.push_back(
        {place, "enum-widened", Breaks::kConsumers, "allowed only " + OnlyIn(*was, {})});
}

struct BoundKind {
  std::string_view inclusive, exclusive;
  TypeSet applies_to;
  int sign;  // -1 turns an upper bound into a lower one.
};
constexpr std::array<BoundKind, 8> kBounds = {{{"minimum", "exclusiveMinimum", kNumber, 1},
                                               {"maximum", "exclusiveMaximum", kNumber, -1},
                                               {"minLength", "", kString, 1},
                                               {"maxLength", "", kString, -1},
                                               {"minItems", "", kArray, 1},
                                               {"maxItems", "", kArray, -1},
                                               {"minProperties", "", kObject, 1},
                                               {"maxProperties", "", kObject, -1}}};

struct Limit {
  std::pair<Number, bool> tightness;  // The limit, and whether it is itself excluded.
  std::string_view keyword;           // Empty where there is no limit.
  std::string text = "no limit";
};

Limit LimitOf(const Subschema& schema, const BoundKind& kind, bool whole_numbers) {
  const bool least_count = kind.applies_to != kNumber && kind.sign > 0;
  Limit limit{{least_count ? 0 : -std::numeric_limits<Number>::infinity(), false}, ""};
  for (const std::string_view keyword : {kind.inclusive, kind.exclusive}) {
    const auto value = keyword.empty() ? std::nullopt : schema.Get(keyword);
    if (!value) continue;
    const Number at = kind.sign * AsNumber(*value);
    std::pair tightness(at, keyword == kind.exclusive);
    if (whole_numbers) tightness = {tightness.second ? std::floor(at) + 1 : std::ceil(at), false};
    if (tightness > limit.tightness) limit = {tightness, keyword, Cat(keyword, " ", Quote(*value))};
  }
  return limit;
}

void CompareBounds(const Subschema& before, const Subschema& after, TypeSet shared,
                   Changes& changes) {
  for (const BoundKind& kind : kBounds) {
    if ((shared & kind.applies_to) == 0) continue;
    const Limit was = LimitOf(before, kind, (shared & kFraction) == 0);
    const Limit now = LimitOf(after, kind, (shared & kFraction) == 0);
    if (was.tightness == now.tightness) continue;
    const bool tighter = now.tightness > was.tightness;
    changes.push_back({after.At(now.keyword.empty() ? was.keyword : now.keyword).place,
                       tighter ? "bound-narrowed" : "bound-widened",
                       tighter ? Breaks::kEmitters : Breaks::kConsumers,
                       Cat("had ", was.text, ", and now has ", now.text)});
  }
}

// Adding such a rule narrows and removing it widens, but two of them cannot be ranked.
void CompareRule(const Subschema& was, const Subschema& now, std::string_view name,
                 Changes& changes) {
  const auto old_rule = was.Is(false) ? std::nullopt : was.json;
  const auto new_rule = now.Is(false) ? std::nullopt : now.json;
  if (old_rule && new_rule) {
    if (Canonical(*old_rule) == Canonical(*new_rule)) return;
    changes.push_back({now.place, Cat(name, "-changed"), Breaks::kBoth,
                       Cat("was ", Quote(*old_rule), ", and is now ", Quote(*new_rule))});
  } else if (new_rule) {
    changes.push_back(
        {now.place, Cat(name, "-added"), Breaks::kEmitters, Cat("is new: ", Quote(*new_rule))});
  } else if (old_rule) {
    changes.push_back(
        {now.place, Cat(name, "-removed"), Breaks::kConsumers, Cat("is gone: ", Quote(*old_rule))});
  }
}

}  // namespace

TypeSet AllowedTypes(const Subschema& schema) {
  const auto values = ListedValues(schema);
  if (!values) return DeclaredTypes(schema);
  TypeSet types = 0;
  for (const auto& [canonical, value] : *values) types |= TypeOf(value);
  return types;
}

std::set<std::string> ValueSet(const Subschema& list) {
  if (!list.json) return {};
  if (!list.json->is_array()) return {Canonical(*list.json)};
  std::set<std::string> values;
  for (const Element item : AsArray(*list.json)) values.insert(Canonical(item));
  return values;
}

Changes CompareValues(const Subschema& before, const Subschema& after) {
  if (AllowedTypes(after) == 0) {
    if (AllowedTypes(before) == 0) return {};
    return {{after.place, "forbidden", Breaks::kBoth, "no longer allows any value"}};
  }
  Changes changes;
  CompareChoices(before, after, changes);
  const TypeSet shared = AllowedTypes(before) & AllowedTypes(after);
  CompareBounds(before, after, shared, changes);
  const auto rule = [&](TypeSet applies_to, std::string_view keyword, std::string_view name) {
    if ((shared & applies_to) != 0)
      CompareRule(before.At(keyword), after.At(keyword), name, changes);
  };
  rule(kString, "pattern", "pattern");
  rule(kString, "format", "format");
  rule(kNumber, "multipleOf", "multiple");
  rule(kArray, "uniqueItems", "unique");
  return changes;
}

}  // namespace shardwire::schema
