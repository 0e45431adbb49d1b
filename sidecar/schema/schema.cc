#include "schema/schema.h"

#include "base/status.h"
#include "schema/compiler.h"
#include "schema/shape.h"
#include "schema/unknown_fields.h"
#include "schema/validator.h"

namespace shardwire::schema {
namespace {

bool Judge(const Node& root, Element value, const Walk& start, UnknownFields unknown,
           Problems& problems) {
  Walk walk = start;
  const bool matches = Matches(root, value, walk);
  if (walk.Exhausted()) {
    problems.push_back(
        {Severity::kError, "schema", "",
         "needs too much work to check; simplify the schema's branches and patterns"});
    return false;
  }
  if (!matches) {
    Walk second = start;
    Problems errors = Explain(root, value, second);
    if (errors.empty() || second.Exhausted()) {
      errors = {{Severity::kError, "schema", "", "does not fit the schema", Quote(value)}};
    }
    problems.insert(problems.end(), errors.begin(), errors.end());
  }
  if (unknown == UnknownFields::kWarn && (!matches || walk.met_undescribed_member)) {
    WarnOfUnknownFields(root, value, start, problems);
  }
  return matches;
}

}  // namespace

absl::StatusOr<Schema> Schema::Compile(std::string_view json, const std::string& path) {
  auto compiled = std::make_shared<Compiled>();
  SW_TRY(CompileDocument(json, path, *compiled));
  return Schema(std::move(compiled));
}

bool Schema::Validate(Element value, UnknownFields unknown, Problems& problems) const {
  return Judge(compiled_->nodes.front(), value, {}, unknown, problems);
}

bool Schema::ValidateFrame(Element frame, UnknownFields unknown, Problems& problems) const {
  return Judge(compiled_->nodes.front(), frame, {.frame = AsObject(frame)}, unknown, problems);
}

bool Schema::AllowsAt(const std::vector<std::string>& steps, const std::string& sample,
                      bool exactly) const {
  simdjson::dom::parser parser;
  const Element value = parser.parse(sample).value();
  Walk walk;
  std::vector<Shape> shapes = Expand({&compiled_->nodes.front()}, walk);
  for (const std::string& step : steps) {
    for (const Shape& outer : std::exchange(shapes, {})) {
      if ((outer.types & kObject) != 0)
        std::ranges::move(Expand(outer.Field(step, walk), walk), std::back_inserter(shapes));
    }
  }
  const auto is_alike = [value](Element one) { return TypeOf(one) == TypeOf(value); };
  return std::ranges::any_of(
             shapes,
             [&](const Shape& shape) {
               if (exactly) return Accepts(shape.nodes, value, walk);
               const Choices* listed = shape.Listed();
               return (shape.types & TypeOf(value)) != 0 &&
                      (listed == nullptr || std::ranges::any_of(listed->values, is_alike));
             }) ||
         walk.Exhausted();
}

std::vector<std::string_view> Schema::NamesAt(std::string_view pointer) const {
  return DescribedNames(compiled_->nodes.front(), pointer);
}

}  // namespace shardwire::schema
