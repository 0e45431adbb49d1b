#include "schema/plan.h"

#include <algorithm>

#include "base/instant.h"
#include "json/parser.h"
#include "schema/compiler.h"
#include "schema/shape.h"

namespace shardwire::schema {
namespace {

constexpr int kMaxPlanDepth = 6;
constexpr std::size_t kMaxOps = 1000;
constexpr std::size_t kMaxPlanMembers = 64;

// Adds nodes whose own keywords, taken together, are enough for `given`. It is enough to fit the
// first branch of an `anyOf`, and to fit both `then` and `else`.
bool AddEnough(const Node* given, Nodes& nodes) {
  if (given == nullptr) return true;
  const Node& node = given->Resolved();
  const Logic& logic = node.logic;
  nodes.push_back(&node);
  const auto add = [&nodes](const Node* part) { return AddEnough(part, nodes); };
  return nodes.size() < kMaxOps && logic.one_of.empty() && logic.negated == nullptr &&
         std::all_of(logic.all_of.begin(), logic.all_of.end(), add) &&
         (logic.any_of.empty() || add(logic.any_of.front())) && add(logic.then) &&
         add(logic.otherwise);
}

// Less those that have rules which a plan does not know.
TypeSet PlainTypes(const Node& node) {
  const ObjectRules& object = node.object;
  const ArrayRules& array = node.array;
  const bool plain_object = node.choices.empty() && object.count == CountRange() &&
                            object.dependencies.empty() && object.property_names == nullptr &&
                            object.unevaluated == nullptr;
  const bool plain_array = node.choices.empty() && array.count == CountRange() &&
                           array.leading.empty() && array.contains == nullptr &&
                           array.unevaluated == nullptr && !array.unique;
  return node.types & ~(plain_object ? 0 : kObject) & ~(plain_array ? 0 : kArray);
}

}  // namespace

Plan::Plan(Schema schema) : schema_(std::move(schema)), ops_(1) {
  Compile(0, {&schema_.compiled().nodes.front()}, 0);
  ops_.front().types &= kObject;
}

void Plan::AddScalarRules(const Node& node, Op& op) {
  const NumberRules& number = node.number;
  const StringRules& string = node.string;
  constexpr Number kLimit = INT64_MAX;
  if (number.minimum)
    op.least = std::clamp<Number>(std::ceil(number.minimum->limit), op.least, kLimit);
  if (number.maximum)
    op.most = std::clamp<Number>(std::floor(number.maximum->limit), -kLimit - 1, op.most);
  op.most_bytes = std::min(op.most_bytes, string.length.max);
  bool held = !number.exclusive_minimum && !number.exclusive_maximum && !number.multiple_of &&
              string.length.min == 0 && (!number.minimum || number.minimum->limit <= kLimit) &&
              (!number.maximum || number.maximum->limit >= -kLimit);
  if (string.format != nullptr && string.format->name == "date-time") {
    op.is_instant = true;
  } else if (string.format != nullptr) {
    held = false;
  }
  if (string.pattern) held &= std::exchange(op.pattern, &*string.pattern) == nullptr;
  for (const Choices& choices : node.choices) {
    op.types &= kString | (choices.others.contains("n") ? kNull : 0);
    held &= std::exchange(op.words, &choices.strings) == nullptr;
  }
  if (!held) op.others.push_back(&node);
}

void Plan::Compile(std::size_t at, const Nodes& schemas, int depth) {
  Nodes nodes;
  for (const Node* schema : schemas) {
    if (!AddEnough(schema, nodes)) return;
  }
  ops_[at].types =
      depth == kMaxPlanDepth || ops_.size() > kMaxOps ? kAnyType & ~(kObject | kArray) : kAnyType;
  for (const Node* node : nodes) {
    ops_[at].types &= PlainTypes(*node);
    AddScalarRules(*node, ops_[at]);
  }
  if (!ops_[at].others.empty()) ops_[at].others = schemas;
  if ((ops_[at].types & kObject) != 0) {
    ops_[at].types &= ~kArray;
    CompileMembers(at, nodes, depth);
  } else if ((ops_[at].types & kArray) != 0) {
    ops_[at].first = ops_.size();
    ops_.emplace_back();
    Compile(ops_[at].first, Shape{nodes}.Item(0), depth + 1);
  }
}

void Plan::CompileMembers(std::size_t at, const Nodes& nodes, int depth) {
  const Shape shape{nodes};
  std::vector<std::string_view> names = shape.Names();
  for (const std::string_view name : {"kind", "seq", "t"}) {
    if (depth == 0 && std::count(names.begin(), names.end(), name) == 0) names.push_back(name);
  }
  if (names.size() > kMaxPlanMembers) {
    ops_[at].types &= ~kObject;
    return;
  }
  const std::size_t first = ops_[at].first = ops_.size();
  ops_.resize(first + names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (shape.Requires(names[i])) ops_[at].required |= std::uint64_t{1} << i;
    Walk walk;
    const Nodes schemas = shape.Field(names[i], walk);
    // Such an op allows no type.
    if (IsPasswordName(names[i]) || (depth == 0 && names[i] == "derived") || walk.Exhausted())
      continue;
    Compile(first + i, schemas, depth + 1);
  }
  ops_[at].names = NameTable(std::move(names));
}

[[gnu::always_inline, gnu::flatten]] inline bool Plan::Run(std::uint32_t at, Element value,
                                                           Found* found, Walk& walk) const {
  using Type = simdjson::dom::element_type;
  const Op& op = ops_[at];
  found[at].value = value;
  found[at].has_time = op.is_instant;
  const Type type = value.type();
  if (type == Type::STRING) {
    const std::string_view text = AsString(value);
    if ((op.types & kString) == 0 || text.size() > op.most_bytes ||
        (op.words != nullptr && op.words->Find(text) == NameTable::kAbsent) ||
        (op.pattern != nullptr && !op.pattern->FoundIn(text, walk))) {
      return false;
    }
    if (op.is_instant) {
      const absl::StatusOr<Instant> time = ParseInstant(text);
      if (!time.ok()) return false;
      found[at].time = *time;
    }
  } else if (type == Type::INT64) {
    const std::int64_t number = value.get_int64().value_unsafe();
    if ((op.types & kInteger) == 0 || number < op.least || number > op.most) return false;
  } else if (type == Type::OBJECT) {
    return (op.types & kObject) != 0 && RunObject(at, value, found, walk);
  } else {
    return RunRare(op, value, found, walk);
  }
  return op.others.empty() || Accepts(op.others, value, walk);
}

// Both are flattened, or each of simdjson's small accessors is a call.
[[gnu::noinline, gnu::flatten]] bool Plan::RunRare(const Op& op, Element value, Found* found,
                                                   Walk& walk) const {
  if ((op.types & TypeOf(value) & ~kNumber) == 0) return false;
  if (!value.is_array()) return Accepts(op.others, value, walk);
  for (const Element item : AsArray(value)) {
    if (!Run(op.first, item, found, walk)) return false;
  }
  return true;
}

[[gnu::noinline, gnu::flatten]] bool Plan::RunObject(std::uint32_t at, Element value, Found* found,
                                                     Walk& walk) const {
  const Op& op = ops_[at];
  std::uint64_t present = 0;
  for (const auto member : AsObject(value)) {
    const std::size_t index = op.names.Find(member.key);
    if (index == NameTable::kAbsent || (present >> index & 1) != 0 ||
        !Run(op.first + index, member.value, found, walk))
      return false;
    present |= std::uint64_t{1} << index;
  }
  found[at].names = &op.names;
  found[at].members = found + op.first;
  found[at].present = present;
  return (present & op.required) == op.required;
}

bool Plan::Passes(Element frame, std::vector<Found>& found) const {
  if (found.size() < ops_.size()) found.resize(ops_.size());
  Walk walk;
  return Run(0, frame, found.data(), walk) && !walk.Exhausted();
}

}  // namespace shardwire::schema
