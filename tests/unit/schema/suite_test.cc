// The official JSON Schema test suites, where a copy lies beside the checkout.
#include <filesystem>
#include <iostream>

#include "base/text.h"
#include "os/secret.h"
#include "schema/check.h"

namespace shardwire::schema {
namespace {

struct Suite {
  std::string_view folder;
  std::string_view dialect;  // For files whose schemas name none.
  std::size_t least_percent;
};

constexpr std::array<Suite, 4> kSuites = {
    {{"", "http://json-schema.org/draft-07/schema#", 97},
     {"draft4", "http://json-schema.org/draft-04/schema#", 95},
     {"draft2020-12", "https://json-schema.org/draft/2020-12/schema", 90},
     {"formats", "", 100}}};

std::string InDialect(simdjson::dom::element schema, std::string_view dialect) {
  std::string text = simdjson::minify(schema);
  if (schema.is_object() && !schema["$schema"].is_string())
    text.insert(1, Cat(R"("$schema":")", dialect, text == "{}" ? "\"" : "\","));
  return text;
}

TEST(OfficialSuites, HaveNoWrongAnswerAndAreMostlyAnswered) {
  const std::filesystem::path root = FromEnvironment("SHARDWIRE_SCHEMA_SUITE");
  if (!std::filesystem::exists(root))
    GTEST_SKIP() << "SHARDWIRE_SCHEMA_SUITE names no folder with the official suite";
  for (const Suite& suite : kSuites) {
    std::size_t total = 0;
    std::size_t answered = 0;
    for (const auto& entry : std::filesystem::directory_iterator(root / suite.folder)) {
      if (entry.path().extension() != ".json") continue;
      simdjson::dom::parser parser;
      const simdjson::dom::array groups = parser.load(entry.path().string());
      for (const simdjson::dom::element group : groups) {
        const absl::StatusOr<Schema> schema =
            Schema::Compile(InDialect(group["schema"], suite.dialect));
        for (const simdjson::dom::element test : simdjson::dom::array(group["tests"])) {
          const std::string name = simdjson::minify(group["description"]) + simdjson::minify(test);
          // These hold only for a validator that asserts no format. The folder "formats" rules.
          if (name.find("only an annotation by default") != std::string::npos) continue;
          ++total;
          if (!schema.ok()) continue;
          ++answered;
          const bool valid = test["valid"];
          Problems problems;
          EXPECT_EQ(schema->Validate(test["data"], UnknownFields::kWarn, problems), valid) << name;
          EXPECT_EQ(FirstError(problems) == nullptr, valid) << name;
          for (const Problem& problem : problems)
            EXPECT_NE(problem.text, "does not fit the schema") << name;
        }
      }
    }
    std::cout << root / suite.folder << ": answered " << answered << " of " << total << '\n';
    EXPECT_GT(total, 0);
    EXPECT_GE(answered * 100, total * suite.least_percent) << suite.folder;
  }
}

}  // namespace
}  // namespace shardwire::schema
