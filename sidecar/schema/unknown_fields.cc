#include "schema/unknown_fields.h"

#include <algorithm>

#include "base/text.h"
#include "schema/walk.h"

namespace shardwire::schema {
namespace {

class Finder {
 public:
  explicit Finder(Problems& problems) : problems_(problems) {}

  void Visit(const Nodes& schemas, Element value, const std::string& pointer, int depth) {
    if (schemas.empty() || depth == Walk::kMaxDepth) return;
    const Nodes applied = WithBranches(schemas);
    if (value.is_object()) {
      VisitObject(applied, AsObject(value), pointer, depth);
      return;
    }
    std::size_t index = 0;
    for (const Element item : AsArray(value)) {
      if (!GoOn(applied.size())) return;
      if (IsContainer(item)) {
        Visit(ItemSchemas(applied, index), item, Cat(pointer, "/", index), depth + 1);
      }
      ++index;
    }
  }

  static bool IsContainer(Element value) { return value.is_object() || value.is_array(); }

 private:
  bool GoOn(std::size_t steps) { return found_ < kMaxProblems && walk_.Spend(steps); }

  // `not` and `if` test a value; they do not describe it.
  Nodes WithBranches(Nodes pending) {
    Nodes applied;
    while (!pending.empty() && GoOn(1 + applied.size())) {
      const Node* node = &pending.back()->Resolved();
      pending.pop_back();
      if (std::find(applied.begin(), applied.end(), node) != applied.end()) continue;
      applied.push_back(node);
      if (!node->has_logic && node->object.dependencies.empty()) continue;
      for (const Node* next : AppliedInPlace(*node)) {
        if (next != node->logic.negated && next != node->logic.condition) pending.push_back(next);
      }
    }
    return applied;
  }

  static Nodes ItemSchemas(const Nodes& applied, std::size_t index) {
    Nodes schemas;
    for (const Node* node : applied) {
      const ArrayRules& array = node->array;
      const Node* schema = index < array.leading.size() ? array.leading[index] : array.rest;
      if (schema != nullptr) schemas.push_back(schema);
    }
    return schemas;
  }

  // Adds the subschemas for a member's value. Returns whether `rules` speaks of the member.
  bool Describe(const ObjectRules& rules, std::string_view name, Nodes& schemas) {
    walk_.Spend(rules.by_pattern.size() * (1 + name.size()));
    const std::size_t before = schemas.size();
    const std::size_t index = rules.names.Find(name);
    const bool named = index != NameTable::kAbsent;
    if (named && rules.members[index] != nullptr) schemas.push_back(rules.members[index]);
    for (const auto& [pattern, schema] : rules.by_pattern) {
      if (pattern.FoundIn(name)) schemas.push_back(schema);
    }
    if (schemas.size() == before && rules.additional != nullptr)
      schemas.push_back(rules.additional);
    return named || schemas.size() > before;
  }

  void VisitObject(const Nodes& applied, Object object, const std::string& pointer, int depth) {
    const bool listed = std::any_of(applied.begin(), applied.end(),
                                    [](const Node* node) { return node->object.has_properties; });
    Nodes schemas;
    for (const auto member : object) {
      if (!GoOn(applied.size())) return;
      schemas.clear();
      bool known = !listed;
      for (const Node* node : applied) known |= Describe(node->object, member.key, schemas);
      if (!known) {
        Warn(applied, object, member.key, pointer);
      } else if (IsContainer(member.value)) {
        Visit(schemas, member.value, pointer + ShortPointerStep(member.key), depth + 1);
      }
    }
  }

  void Warn(const Nodes& applied, Object object, std::string_view name,
            const std::string& pointer) {
    // A field that is there already is not the one that was meant.
    std::vector<std::string_view> absent;
    for (const Node* node : applied) {
      for (const std::string_view known : node->object.names.names()) {
        if (walk_.Spend(object.size()) && object.at_key(known).error() != simdjson::SUCCESS) {
          absent.push_back(known);
        }
      }
    }
    problems_.push_back({Severity::kWarning, "unknown-field", pointer + ShortPointerStep(name),
                         "is not a known field" + Suggestion(name, absent)});
    ++found_;
  }

  Problems& problems_;
  Walk walk_;
  std::size_t found_ = 0;
};

}  // namespace

void WarnOfUnknownFields(const Node& root, Element value, Problems& problems) {
  if (Finder::IsContainer(value)) Finder(problems).Visit({&root}, value, "", 0);
}

}  // namespace shardwire::schema
