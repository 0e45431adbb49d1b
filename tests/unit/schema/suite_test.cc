// The official JSON Schema test suite for draft-07, where a copy lies beside the checkout.
#include <filesystem>
#include <iostream>

#include "schema/check.h"

namespace shardwire::schema {
namespace {

TEST(OfficialSuite, HasNoWrongAnswerAndIsMostlyCovered) {
  const std::filesystem::path folder = PROJECT_ROOT "/../shared/json-schema-suite";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the draft-07 suite is not at " << folder;
  std::size_t total = 0;
  std::size_t covered = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path& file = entry.path();
    if (file.extension() != ".json" || file.stem() == "refRemote" || file.stem() == "format")
      continue;
    simdjson::dom::parser parser;
    const simdjson::dom::array groups = parser.load(file.string());
    for (const simdjson::dom::element group : groups) {
      const simdjson::dom::array tests = group["tests"];
      total += tests.size();
      const absl::StatusOr<Schema> schema = Schema::Compile(simdjson::minify(group["schema"]));
      if (!schema.ok()) {
        std::cout << "refused " << group["description"] << ": " << schema.status().message()
                  << '\n';
        continue;
      }
      covered += tests.size();
      for (const simdjson::dom::element test : tests) {
        SCOPED_TRACE(simdjson::minify(group["description"]) + simdjson::minify(test));
        const bool valid = test["valid"];
        Problems problems;
        EXPECT_EQ(schema->Validate(test["data"], UnknownFields::kWarn, problems), valid);
        EXPECT_EQ(FirstError(problems) == nullptr, valid);
        for (const Problem& problem : problems) EXPECT_NE(problem.text, "does not fit the schema");
      }
    }
  }
  std::cout << "covered " << covered << " of " << total << " tests\n";
  EXPECT_GT(total, 0);
  EXPECT_GE(covered * 10, total * 9);
}

}  // namespace
}  // namespace shardwire::schema
