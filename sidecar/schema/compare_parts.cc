// Compares the keywords that hold subschemas, but for those that shapes multiply out.
#include <algorithm>

#include "absl/functional/function_ref.h"
#include "base/text.h"
#include "json/writer.h"
#include "schema/comparison.h"
#include "schema/keywords.h"

namespace shardwire::schema {
namespace {

class Parts {
 public:
  Parts(Pair& pair, TypeSet type, Comparison& comparison)
      : pair_(pair), type_(type), comparison_(comparison), walk_(comparison.walk) {}

  void Compare() {
    if (type_ == kObject) CompareObjects();
    if (type_ == kArray) CompareArrays();
    CompareConditions();
  }

 private:
  using Has = absl::FunctionRef<bool(const Node&)>;
  using Rule = absl::FunctionRef<void(const Node& was, const Node& now)>;

  static Nodes ListOf(const Node* node) { return node == nullptr ? Nodes() : Nodes{node}; }

  static const Node* ForOtherNames(const Node& node) {
    return PlainParts(node).empty() ? node.object.additional : node.object.unevaluated;
  }

  bool AllowsNothing(const Nodes& nodes) { return Expand(nodes, walk_).empty(); }

  static bool AllowsAnything(const Nodes& nodes) {
    return std::all_of(nodes.begin(), nodes.end(), [](const Node* given) {
      const Node& node = given->Resolved();
      if (!node.source.is_object()) return node.types != 0;
      for (const auto keyword : AsObject(node.source)) {
        if (Asserts(keyword.key)) return false;
      }
      return true;
    });
  }

  void Descend(Nodes was, Nodes now, std::string place, Step step, bool strict = false) {
    const Pair* inner =
        comparison_.PairOf(std::move(was), std::move(now), std::move(place), pair_.read_only);
    pair_.choices.push_back({kEveryEffect, {{inner, std::move(step), strict}}});
  }

  Finding Undecided(std::string_view keyword, Effects effects = kEitherWay) const {
    return {pair_.PlaceOf(keyword),
            "undecided",
            effects,
            "differs, and the effect cannot be decided",
            {type_}};
  }

  // Under `if` or an overlapping `oneOf`, even a harmless change can turn a verdict round.
  void RequireSame(const Node* was, const Node* now, std::string_view keyword) {
    pair_.guards.push_back(
        {comparison_.PairOf({was}, {now}, "", false), kEveryEffect, Undecided(keyword)});
  }

  // Pairs the nodes that have a keyword in their order, and notes those that are left over.
  void MatchUp(std::string_view keyword, const Nodes& was, const Nodes& now, Rule compare) {
    for (std::size_t i = 0; i < was.size() && i < now.size(); ++i) compare(*was[i], *now[i]);
    if (now.size() > was.size())
      pair_.Add({pair_.PlaceOf(keyword), "rule-added", kRefuses, "is a new rule", {type_}});
    if (now.size() < was.size())
      pair_.Add(
          {pair_.PlaceOf(keyword), "rule-removed", kWidens, "is a rule that is gone", {type_}});
  }

  void MatchUp(std::string_view keyword, Has has, Rule compare) {
    const auto holder = [has](const Node& node) { return has(node) ? &node : nullptr; };
    MatchUp(keyword, pair_.before.Gather(holder), pair_.after.Gather(holder), compare);
  }

  // What such a keyword leaves over depends on all that is beside it.
  void RequireUnchanged(std::string_view keyword, Has has) {
    MatchUp(keyword, has, [&](const Node& was, const Node& now) {
      if (!comparison_.Unchanged(was, now)) pair_.Add(Undecided(keyword));
    });
  }

  void CompareConditions() {
    const auto negates = [](const Node& node) {
      return node.logic.negated != nullptr && node.logic.negated->Resolved().types != 0;
    };
    MatchUp("not", negates, [this](const Node& was, const Node& now) {
      // What it matches is refused, so its effects turn round.
      const Pair* inner = comparison_.PairOf({was.logic.negated}, {now.logic.negated}, "", false);
      pair_.guards.push_back({inner, kWidens, Undecided("not", kRefuses)});
      pair_.guards.push_back({inner, kRefuses | kNewName, Undecided("not", kWidens)});
    });
    MatchUp(
        "if", [](const Node& node) { return node.logic.condition != nullptr; },
        [this](const Node& was, const Node& now) {
          RequireSame(was.logic.condition, now.logic.condition, "if");
          Descend(ListOf(was.logic.then), ListOf(now.logic.then), now.place + "/then", {}, true);
          Descend(ListOf(was.logic.otherwise), ListOf(now.logic.otherwise), now.place + "/else", {},
                  true);
        });
    for (const bool is_one_of : {false, true}) CompareUnopened(is_one_of);
  }

  void CompareUnopened(bool is_one_of) {
    const std::string_view keyword = is_one_of ? "oneOf" : "anyOf";
    const auto holders = [is_one_of](const Shape& shape) {
      Nodes found;
      for (const Shape::Unopened& list : shape.unopened) {
        if (list.is_one_of == is_one_of) found.push_back(list.holder);
      }
      return found;
    };
    MatchUp(keyword, holders(pair_.before), holders(pair_.after),
            [&](const Node& was, const Node& now) {
              const Nodes& olds = Shape::Unopened{&was, is_one_of}.branches();
              const Nodes& news = Shape::Unopened{&now, is_one_of}.branches();
              if (olds.size() != news.size()) return pair_.Add(Undecided(keyword));
              for (std::size_t i = 0; i < olds.size(); ++i) RequireSame(olds[i], news[i], keyword);
            });
  }

  void CompareArrays() {
    std::size_t leading = 0;
    std::size_t most = SIZE_MAX;  // What lies past either side's last item is a matter of bounds.
    for (const Shape* shape : {&pair_.before, &pair_.after}) {
      for (const Node* node : shape->nodes) {
        leading = std::max(leading, node->array.leading.size());
        most = std::min(most, node->array.count.max);
      }
    }
    for (std::size_t i = 0; i <= leading && i < most; ++i) {
      Descend(pair_.before.Item(i), pair_.after.Item(i), pair_.PlaceOf("items"),
              {Step::To::kItem, "", i});
    }
    MatchUp(
        "contains", [](const Node& node) { return node.array.contains != nullptr; },
        [this](const Node& was, const Node& now) {
          RequireSame(was.array.contains, now.array.contains, "contains");
          if (was.array.contained != now.array.contained) pair_.Add(Undecided("contains"));
        });
    RequireUnchanged("unevaluatedItems",
                     [](const Node& node) { return node.array.unevaluated != nullptr; });
  }

  void CompareObjects() {
    std::set<std::string_view> names;
    for (const Shape* shape : {&pair_.before, &pair_.after}) {
      for (const std::string_view name : shape->Names()) names.insert(name);
    }
    for (const std::string_view name : names) CompareField(Cat(name));
    std::string unused = "other";
    while (names.contains(unused)) unused += "_";
    CompareOtherFields(unused);
    ComparePatterns();
    const auto property_names = [](const Node& node) {
      const Node* rule = node.object.property_names;
      return rule != nullptr && simdjson::minify(rule->source) == R"({"type":"string"})" ? nullptr
                                                                                         : rule;
    };
    const Nodes was = pair_.before.Gather(property_names);
    const Nodes now = pair_.after.Gather(property_names);
    Descend(was, now, pair_.PlaceOf("propertyNames"), {Step::To::kName});
    CompareDependencies();
    RequireUnchanged("unevaluatedProperties", [](const Node& node) {
      return node.object.unevaluated != nullptr && PlainParts(node).empty();
    });
  }

  void CompareField(const std::string& name) {
    const bool was_required = pair_.before.Requires(name);
    const bool is_required = pair_.after.Requires(name);
    if (was_required != is_required) {
      pair_.Add({pair_.PlaceOf("required"),
                 is_required ? "required-added" : "required-removed",
                 is_required ? kRefuses : kWidens,
                 Quote(name) + (is_required ? " is now required" : " may now be absent"),
                 {.types = kObject, .without = name}});
    }
    const Nodes was = pair_.before.Field(name, walk_);
    const Nodes now = pair_.after.Field(name, walk_);
    const bool was_declared = pair_.before.Declares(name);
    const bool is_declared = pair_.after.Declares(name);
    const Probe with_it{.types = kObject, .member = name};
    const std::string place =
        is_declared
            ? pair_.after.Gather([&](const Node& node) { return node.object.Property(name); })
                  .front()
                  ->place
            : pair_.PlaceOf("properties") + PointerStep(name);
    if (was_declared && !is_declared && !AllowsNothing(was)) {
      pair_.Add({place, "field-removed", kWidens, "is gone", with_it});
      pair_.guards.push_back({comparison_.PairOf(was, now, place, false),
                              kRefuses | kNewName,
                              {place, "field-removed", kRefuses,
                               "is gone, and additionalProperties may refuse it", with_it}});
      return;
    }
    if (!was_declared && is_declared && !AllowsNothing(now)) {
      if (AllowsNothing(was)) {
        return pair_.Add({place, "field-added", kWidens,
                          "is a new field in an object that allowed no others", with_it});
      }
      if (AllowsAnything(was) && !was_required) {
        if (is_required) return;
        return pair_.Add({place, "field-added", kNewName,
                          pair_.read_only
                              ? "is a new optional field"
                              : "is a new optional field; an emitter may already use the name"});
      }
    }
    Descend(was, now, place, {Step::To::kMember, name});
  }

  void CompareOtherFields(const std::string& unused) {
    const Nodes was = pair_.before.Gather(ForOtherNames);
    const Nodes now = pair_.after.Gather(ForOtherNames);
    const std::string place = pair_.PlaceOf("additionalProperties");
    const Probe probe{.types = kObject, .member = unused};
    if (AllowsNothing(was) == AllowsNothing(now)) {
      Descend(was, now, place, {Step::To::kMember, unused});
    } else if (AllowsNothing(now)) {
      pair_.Add({place, "object-closed", kRefuses, "now refuses other fields", probe});
    } else {
      pair_.Add({place, "object-opened", kWidens, "now allows other fields", probe});
    }
  }

  // For a name that matches `pattern`, and no other pattern.
  static Nodes SchemasUnder(const Shape& shape, const Pattern& pattern) {
    return shape.Gather([&pattern](const Node& node) {
      for (const auto& [own, schema] : node.object.by_pattern) {
        if (own.source() == pattern.source()) return schema;
      }
      return ForOtherNames(node);
    });
  }

  // A name may match several patterns. That is safe only where both sides have the same ones in
  // one node each, or where one side has none.
  void ComparePatterns() {
    const auto holder = [](const Node& node) {
      return node.object.by_pattern.empty() ? nullptr : &node;
    };
    const Nodes was = pair_.before.Gather(holder);
    const Nodes now = pair_.after.Gather(holder);
    const auto same = [this](const Node* a, const Node* b) {
      return comparison_.Unchanged(*a, *b);
    };
    if (std::ranges::equal(pair_.before.nodes, pair_.after.nodes, same)) return;
    std::map<std::string_view, const Pattern*> patterns;
    for (const Nodes* holders : {&was, &now}) {
      for (const Node* node : *holders) {
        for (const auto& entry : node->object.by_pattern)
          patterns[entry.first.source()] = &entry.first;
      }
    }
    const auto has_all = [&patterns](const Nodes& holders) {
      return std::ranges::all_of(holders, [&](const Node* node) {
        return node->object.by_pattern.size() == patterns.size();
      });
    };
    if (!has_all(was) || !has_all(now)) return pair_.Add(Undecided("patternProperties"));
    for (const auto& [source, pattern] : patterns) {
      Descend(SchemasUnder(pair_.before, *pattern), SchemasUnder(pair_.after, *pattern),
              pair_.PlaceOf("patternProperties") + PointerStep(source),
              {Step::To::kMember, pattern->Example()});
    }
  }

  void CompareDependencies() {
    std::map<std::pair<std::string_view, std::string_view>, Effects> needs;
    std::map<std::string_view, std::pair<Nodes, Nodes>> schemas;
    for (const bool old : {true, false}) {
      for (const Node* node : (old ? pair_.before : pair_.after).nodes) {
        for (const Dependency& dependency : node->object.dependencies) {
          for (const std::string_view needed : dependency.required)
            needs[{dependency.name, needed}] |= old ? kWidens : kRefuses;
          if (dependency.schema == nullptr) continue;
          auto& sides = schemas[dependency.name];
          (old ? sides.first : sides.second).push_back(dependency.schema);
        }
      }
    }
    const bool until_7 =
        pair_.after.nodes.empty() || (pair_.after.nodes.front()->dialect & kUntil7) != 0;
    for (const auto& [need, effects] : needs) {
      if (effects == kEitherWay) continue;
      const bool added = effects == kRefuses;
      pair_.Add(
          {pair_.PlaceOf(until_7 ? "dependencies" : "dependentRequired") + PointerStep(need.first),
           added ? "required-added" : "required-removed",
           effects,
           Cat(Quote(need.second), added ? " is now" : " is no longer", " required with it"),
           {.types = kObject, .member = Cat(need.first), .without = Cat(need.second)}});
    }
    for (const auto& [name, sides] : schemas) {
      Descend(sides.first, sides.second,
              pair_.PlaceOf(until_7 ? "dependencies" : "dependentSchemas") + PointerStep(name), {},
              true);
    }
  }

  Pair& pair_;
  TypeSet type_;
  Comparison& comparison_;
  Walk& walk_;
};

}  // namespace

void CompareParts(Pair& pair, TypeSet type, Comparison& comparison) {
  Parts(pair, type, comparison).Compare();
}

}  // namespace shardwire::schema
