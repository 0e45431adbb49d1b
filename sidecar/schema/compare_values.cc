// Compares the keywords that hold no subschema.
#include <algorithm>
#include <limits>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "json/writer.h"
#include "schema/comparison.h"

namespace shardwire::schema {
namespace {

struct Limit {
  // Upper limits are negated. The second is whether the limit is itself excluded.
  std::pair<Number, bool> tightness = {-std::numeric_limits<Number>::infinity(), false};
  std::string_view keyword;  // Empty where there is no limit.
  std::string text = "no limit";

  void Tighten(std::pair<Number, bool> to, std::string_view name, std::string_view written) {
    if (to > tightness) *this = {to, name, Cat(name, " ", written)};
  }
};

// `sign` is 1 for the lower limit, and -1 for the upper.
Limit LimitOf(const Shape& shape, TypeSet type, int sign) {
  Limit limit;
  const auto number = [&](const std::optional<Bound>& bound, std::string_view name) {
    if (!bound) return;
    const Number at = sign * bound->limit;
    const bool exclusive = name.starts_with("exclusive");
    const Number whole = exclusive ? std::floor(at) + 1 : std::ceil(at);
    limit.Tighten(type == kInteger ? std::pair(whole, false) : std::pair(at, exclusive), name,
                  Quote(bound->written));
  };
  const auto count = [&](CountRange range, std::string_view least, std::string_view most) {
    if (sign > 0 && range.min > 0) limit.Tighten({range.min, false}, least, Cat(range.min));
    if (sign < 0 && range.max < SIZE_MAX)
      limit.Tighten({-static_cast<Number>(range.max), false}, most, Cat(range.max));
  };
  for (const Node* node : shape.nodes) {
    const NumberRules& rules = node->number;
    if (type == kString) {
      count(node->string.length, "minLength", "maxLength");
    } else if (type == kArray) {
      count(node->array.count, "minItems", "maxItems");
    } else if (type == kObject) {
      count(node->object.count, "minProperties", "maxProperties");
    } else if (sign > 0) {
      number(rules.minimum, "minimum");
      number(rules.exclusive_minimum, "exclusiveMinimum");
    } else {
      number(rules.maximum, "maximum");
      number(rules.exclusive_maximum, "exclusiveMaximum");
    }
  }
  return limit;
}

void CompareLimits(Pair& pair, TypeSet type, int sign) {
  const Limit was = LimitOf(pair.before, type, sign);
  const Limit now = LimitOf(pair.after, type, sign);
  if (was.tightness == now.tightness) return;
  const bool tighter = now.tightness > was.tightness;
  const Number edge = sign * (tighter ? now : was).tightness.first;
  pair.Add({pair.PlaceOf(now.keyword.empty() ? was.keyword : now.keyword),
            tighter ? "bound-narrowed" : "bound-widened",
            tighter ? kRefuses : kWidens,
            Cat("had ", was.text, ", and now has ", now.text),
            {type, {edge - sign, edge}}});
}

// Adding such a rule narrows and removing it widens, but two of them cannot be ranked. `spell`
// gives a node's rule, or nothing. `possible` leaves out the effects that are ruled out.
void CompareRule(Pair& pair, TypeSet type, std::string_view keyword, std::string_view name,
                 absl::FunctionRef<std::string(const Node&)> spell, Effects possible = kEitherWay) {
  const auto rules_of = [spell](const Shape& shape) {
    std::set<std::string> rules;
    for (const Node* node : shape.nodes) rules.insert(spell(*node));
    rules.erase("");
    return rules;
  };
  const std::set<std::string> was = rules_of(pair.before);
  const std::set<std::string> now = rules_of(pair.after);
  const auto only_in = [](std::set<std::string> rules, const std::set<std::string>& others) {
    std::erase_if(rules, [&others](const std::string& rule) { return others.contains(rule); });
    return absl::StrJoin(rules, ", ");
  };
  const std::string gone = only_in(was, now);
  const std::string added = only_in(now, was);
  if (gone.empty() && added.empty()) return;
  Finding finding{pair.PlaceOf(keyword),
                  Cat(name, "-changed"),
                  kEitherWay,
                  Cat("was ", gone, ", and is now ", added),
                  {type, {2}}};
  if (gone.empty())
    finding = {finding.pointer, Cat(name, "-added"), kRefuses, "is new: " + added, finding.probe};
  if (added.empty())
    finding = {finding.pointer, Cat(name, "-removed"), kWidens, "is gone: " + gone, finding.probe};
  finding.effects &= possible;
  pair.Add(std::move(finding));
}

// Whether every number that `a` allows is a multiple of all that `b` asks for.
bool ImpliesMultiples(const Shape& a, const Shape& b) {
  return std::ranges::all_of(b.nodes, [&a](const Node* wanted) {
    return !wanted->number.multiple_of || std::ranges::any_of(a.nodes, [wanted](const Node* own) {
      return own->number.multiple_of &&
             IsMultiple(*own->number.multiple_of, *wanted->number.multiple_of);
    });
  });
}

}  // namespace

void CompareScalars(Pair& pair, TypeSet type) {
  CompareLimits(pair, type, 1);
  CompareLimits(pair, type, -1);
  if (type == kString) {
    CompareRule(pair, type, "pattern", "pattern", [](const Node& node) {
      return node.string.pattern ? JsonString(node.string.pattern->source()) : "";
    });
    CompareRule(pair, type, "format", "format", [](const Node& node) {
      return node.string.format != nullptr ? Quote(node.string.format->name) : "";
    });
  } else if (type == kArray) {
    CompareRule(pair, type, "uniqueItems", "unique",
                [](const Node& node) { return node.array.unique ? "true" : ""; });
  } else if (type != kObject) {
    CompareRule(
        pair, type, "multipleOf", "multiple",
        [](const Node& node) {
          return node.number.multiple_of ? Quote(*node.number.multiple_of) : "";
        },
        (ImpliesMultiples(pair.before, pair.after) ? 0 : kRefuses) |
            (ImpliesMultiples(pair.after, pair.before) ? 0 : kWidens));
    CompareRule(pair, type, "type", "rule", [](const Node& node) {
      return node.number.plain_integer ? "draft-04's rule that 1.0 is no integer" : "";
    });
  }
}

}  // namespace shardwire::schema
