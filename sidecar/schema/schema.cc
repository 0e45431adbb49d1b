#include "schema/schema.h"

#include <deque>

#include "base/status.h"
#include "schema/compiler.h"
#include "schema/unknown_fields.h"
#include "schema/validator.h"

namespace shardwire::schema {
namespace {

constexpr std::size_t kMaxSchemaDepth = 128;

}  // namespace

struct Schema::Compiled {
  simdjson::dom::document document;
  std::deque<Node> nodes;
};

absl::StatusOr<Schema> Schema::Compile(std::string_view json) {
  const simdjson::padded_string text(WithoutBom(json));
  auto compiled = std::make_shared<Compiled>();
  simdjson::dom::parser parser;
  Element root;
  simdjson::error_code error = parser.allocate(text.size(), kMaxSchemaDepth + 1);
  if (error == simdjson::SUCCESS)
    error = parser.parse_into_document(compiled->document, text).get(root);
  if (error == simdjson::DEPTH_ERROR)
    return Invalid("it is over ", kMaxSchemaDepth, " levels deep");
  if (error != simdjson::SUCCESS)
    return Invalid("it is not JSON: ", simdjson::error_message(error));
  SW_TRY(CompileDocument(root, compiled->nodes));
  return Schema(std::move(compiled));
}

bool Schema::Validate(Element value, UnknownFields unknown, Problems& problems) const {
  const Node& root = compiled_->nodes.front();
  Walk walk;
  const bool matches = Matches(root, value, walk);
  if (walk.Exhausted()) {
    problems.push_back({Severity::kError, "schema", "",
                        "needs too much work to check; simplify the schema's nested branches"});
    return false;
  }
  if (!matches) {
    Walk second;
    Problems errors = Explain(root, value, second);
    if (errors.empty() || second.Exhausted()) {
      errors = {{Severity::kError, "schema", "", "does not fit the schema", Quote(value)}};
    }
    problems.insert(problems.end(), errors.begin(), errors.end());
  }
  if (unknown == UnknownFields::kWarn && (!matches || walk.met_undescribed_member)) {
    WarnOfUnknownFields(root, value, problems);
  }
  return matches;
}

}  // namespace shardwire::schema
