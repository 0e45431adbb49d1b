#include "schema/compare.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/status.h"
#include "schema/compare_values.h"

namespace shardwire::schema {
namespace {

constexpr std::size_t kMaxPairs = 200'000;

// One place in a frame, as each schema describes it.
struct Pair {
  Subschema before, after;
  bool read_only = false;
};

bool SameNames(const std::map<std::string, Subschema>& a,
               const std::map<std::string, Subschema>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const auto& x, const auto& y) { return x.first == y.first; });
}

// Compares a keyword's two values as written, leaving the subschemas in them to `pending`.
bool SameKeyword(std::string_view keyword, const Subschema& was, const Subschema& now,
                 std::vector<Pair>& pending) {
  if (!was.json || !now.json) return !was.json && !now.json;
  const auto old_parts = SubschemasOf(keyword, was);
  const auto new_parts = SubschemasOf(keyword, now);
  if (!SameNames(old_parts, new_parts)) return false;
  for (const auto& [name, part] : old_parts) pending.push_back({part, new_parts.at(name)});
  if (!old_parts.empty()) return true;
  return keyword == "const" ? Canonical(*was.json) == Canonical(*now.json)
                            : ValueSet(was) == ValueSet(now);
}

bool IsList(const Subschema& value) { return value.json && value.json->is_array(); }
bool AllowsAnything(const Subschema& schema) {
  return !schema.Is(false) && schema.Assertions().empty();
}

std::set<std::string_view> RequiredNames(const Subschema& schema) {
  std::set<std::string_view> names;
  if (const auto required = schema.Get("required")) {
    for (const Element name : AsArray(*required)) names.insert(AsString(name));
  }
  return names;
}

class Comparison {
 public:
  Comparison(const Document& before, const Document& after) : before_(before), after_(after) {}

  absl::StatusOr<std::vector<Change>> Run() {
    pending_.push_back({before_.Root(), after_.Root()});
    while (!pending_.empty() && pairs_ <= kMaxPairs) {
      const Pair pair = std::move(pending_.back());
      pending_.pop_back();
      Visit(pair);
    }
    if (pairs_ > kMaxPairs)
      return Invalid("the schemas need over ", kMaxPairs, " comparisons of subschemas");
    std::vector<Change> changes;
    for (const auto& [pointer, reason, breaks, message] : changes_)
      changes.push_back({pointer, reason, breaks, message});
    return changes;
  }

 private:
  void Add(const Pair& pair, Change change) {
    if (pair.read_only && change.breaks == Breaks::kEmitters) change.breaks = Breaks::kNobody;
    if (pair.read_only && change.breaks == Breaks::kBoth) change.breaks = Breaks::kConsumers;
    changes_.emplace(change.pointer, change.reason, change.breaks, change.message);
  }

  void Descend(const Pair& parent, const Subschema& was, const Subschema& now) {
    if (!was.json && !now.json) return;
    ++pairs_;
    pending_.push_back({was, now, parent.read_only});
  }

  void Visit(const Pair& written) {
    Pair pair{before_.Resolve(written.before), after_.Resolve(written.after)};
    const auto marked = [](const Subschema& reference, const Subschema& target) {
      return reference.At("readOnly").Is(true) || target.At("readOnly").Is(true);
    };
    pair.read_only = written.read_only ||
                     (marked(written.before, pair.before) && marked(written.after, pair.after));
    // All that are left out count as one, or a recursive schema against none would never end.
    const auto identity = [](const Subschema& schema) { return schema.json ? schema.place : "-"; };
    if (!seen_.emplace(identity(pair.before), identity(pair.after), pair.read_only).second) return;
    for (Change& change : CompareValues(pair.before, pair.after)) Add(pair, std::move(change));
    const TypeSet shared = AllowedTypes(pair.before) & AllowedTypes(pair.after);
    if (shared == 0) return;
    if ((shared & kObject) != 0) CompareObjects(pair);
    if ((shared & kArray) != 0) CompareArrays(pair);
    RequireSame(pair, {"allOf", "anyOf", "oneOf", "not", "if", "then", "else"});
  }

  void CompareObjects(const Pair& pair) {
    const auto was = RequiredNames(pair.before);
    const auto now = RequiredNames(pair.after);
    const std::string place = pair.after.At("required").place;
    for (const std::string_view name : now) {
      if (!was.contains(name))
        Add(pair, {place, "required-added", Breaks::kEmitters, Quote(name) + " is now required"});
    }
    for (const std::string_view name : was) {
      if (!now.contains(name))
        Add(pair,
            {place, "required-removed", Breaks::kConsumers, Quote(name) + " may now be absent"});
    }
    const auto old_fields = pair.before.At("properties").Members();
    const auto new_fields = pair.after.At("properties").Members();
    for (const auto& [name, field] : old_fields) {
      if (!new_fields.contains(name)) FieldRemoved(pair, name, field);
    }
    for (const auto& [name, field] : new_fields) {
      if (old_fields.contains(name)) {
        Descend(pair, old_fields.at(name), field);
      } else {
        FieldAdded(pair, field, was.contains(name), now.contains(name));
      }
    }
    CompareOtherFields(pair);
    RequireSame(pair, {"patternProperties", "propertyNames", "dependencies"});
  }

  void FieldRemoved(const Pair& pair, const std::string& name, const Subschema& field) {
    const Subschema others = after_.Resolve(pair.after.At("additionalProperties"));
    const std::string place = pair.after.At("properties").At(name).place;
    if (before_.Resolve(field).Is(false)) return Descend(pair, field, others);
    const bool may_refuse = !AllowsAnything(others) && !Same({{field, others}});
    Add(pair, {place, "field-removed", may_refuse ? Breaks::kBoth : Breaks::kConsumers,
               may_refuse ? "is gone, and additionalProperties may refuse it" : "is gone"});
  }

  void FieldAdded(const Pair& pair, const Subschema& field, bool was_required, bool is_required) {
    const Subschema others = before_.Resolve(pair.before.At("additionalProperties"));
    const bool was_typed = !others.Is(false) && !AllowsAnything(others);
    if (pair.before.Get("patternProperties")) {
      Add(pair, {field.place, "undecided", Breaks::kBoth,
                 "is new, and patternProperties may have described it"});
    } else if (was_typed || was_required || after_.Resolve(field).Is(false)) {
      // The old schema already spoke of this name, so frames with it were in the contract.
      Descend(pair, others, field);
    } else if (!is_required) {
      Add(pair, {field.place, "field-added", Breaks::kNobody,
                 pair.read_only || others.Is(false)
                     ? "is a new optional field"
                     : "is a new optional field; an emitter may already use the name"});
    }
  }

  void CompareOtherFields(const Pair& pair) {
    const Subschema was = pair.before.At("additionalProperties");
    const Subschema now = pair.after.At("additionalProperties");
    const bool was_closed = before_.Resolve(was).Is(false);
    const bool is_closed = after_.Resolve(now).Is(false);
    if (was_closed == is_closed) {
      Descend(pair, was, now);
    } else if (is_closed) {
      Add(pair, {now.place, "object-closed", Breaks::kEmitters, "now refuses other fields"});
    } else {
      Add(pair, {now.place, "object-opened", Breaks::kConsumers, "now allows other fields"});
    }
  }

  void CompareArrays(const Pair& pair) {
    const auto item = [](const Subschema& array, std::size_t index) {
      Subschema items = array.At("items");
      if (!IsList(items)) return items;
      Element listed;
      if (!items.json || items.json->at(index).get(listed) != simdjson::SUCCESS)
        return array.At("additionalItems");
      return Subschema{Cat(items.place, "/", index), listed};
    };
    const auto listed = [](const Subschema& items) {
      return IsList(items) ? items.Members().size() : 0;
    };
    const std::size_t leading =
        std::max(listed(pair.before.At("items")), listed(pair.after.At("items")));
    for (std::size_t i = 0; i <= leading; ++i)
      Descend(pair, item(pair.before, i), item(pair.after, i));
    RequireSame(pair, {"contains"});
  }

  // Under `not`, `if` or `oneOf`, even a harmless change can turn a verdict round.
  void RequireSame(const Pair& pair, std::initializer_list<std::string_view> keywords) {
    for (const std::string_view keyword : keywords) {
      const Subschema now = pair.after.At(keyword);
      std::vector<Pair> parts;
      if (SameKeyword(keyword, pair.before.At(keyword), now, parts) && Same(std::move(parts)))
        continue;
      Add(pair,
          {now.place, "undecided", Breaks::kBoth, "differs, and the effect cannot be decided"});
    }
  }

  // Whether each pair is written alike, but for annotations, order and references.
  bool Same(std::vector<Pair> pending) {
    std::set<std::pair<std::string, std::string>> seen;
    while (!pending.empty()) {
      if (++pairs_ > kMaxPairs) return false;
      const Subschema was = before_.Resolve(pending.back().before);
      const Subschema now = after_.Resolve(pending.back().after);
      pending.pop_back();
      if (!seen.emplace(was.place, now.place).second) continue;
      if (IsList(was) || IsList(now)) {  // The names in `dependencies`.
        if (IsList(was) != IsList(now) || ValueSet(was) != ValueSet(now)) return false;
        continue;
      }
      const auto old_keywords = was.Assertions();
      const auto new_keywords = now.Assertions();
      if (was.Is(false) != now.Is(false) || !SameNames(old_keywords, new_keywords)) return false;
      for (const auto& [keyword, value] : old_keywords) {
        if (!SameKeyword(keyword, value, new_keywords.at(keyword), pending)) return false;
      }
    }
    return true;
  }

  const Document& before_;
  const Document& after_;
  std::vector<Pair> pending_;
  std::set<std::tuple<std::string, std::string, bool>> seen_;
  std::set<std::tuple<std::string, std::string, Breaks, std::string>> changes_;
  std::size_t pairs_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<Change>> Compare(const Document& before, const Document& after) {
  return Comparison(before, after).Run();
}

}  // namespace shardwire::schema
