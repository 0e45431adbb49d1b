#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "schema/schema.h"

namespace shardwire::schema {

using Lines = std::vector<std::string>;

// Each problem as "<pointer>: <message>". Also checks what holds of every answer.
inline Lines Check(std::string_view schema_json, std::string_view json,
                   UnknownFields unknown = UnknownFields::kIgnore) {
  const absl::StatusOr<Schema> schema = Schema::Compile(schema_json);
  if (!schema.ok()) {
    ADD_FAILURE() << schema.status();
    return {"refused"};
  }
  simdjson::dom::parser parser;
  Problems problems;
  const bool valid = schema->Validate(parser.parse(std::string(json)).value(), unknown, problems);
  EXPECT_EQ(valid, FirstError(problems) == nullptr);
  Lines lines;
  for (const Problem& problem : problems) {
    EXPECT_EQ(problem.code, problem.severity == Severity::kError ? "schema" : "unknown-field");
    lines.push_back(problem.pointer + ": " + problem.Message());
    EXPECT_TRUE(simdjson::validate_utf8(lines.back()));
  }
  return lines;
}

inline std::string Repeat(std::string_view text, int times) {
  std::string repeated;
  for (int i = 0; i < times; ++i) repeated += text;
  return repeated;
}

}  // namespace shardwire::schema
