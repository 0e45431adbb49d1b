#include "base/built_in.h"
#include "base/text.h"
#include "schema/check.h"

namespace shardwire::schema {
namespace {

using testing::IsEmpty;

Lines CheckFrame(std::string_view kind, std::string_view fields) {
  return Check(FindBuiltIn(Cat("schemas/v5/", kind, ".json")).value(),
               Cat(R"({"kind":")", kind, "\",", fields, "}"), UnknownFields::kWarn);
}

Lines CheckFees(std::string_view fees) {
  return CheckFrame("vendor.listing", Cat(R"("serial":"0x1a","fees":{)", fees, "}"));
}

// Also holds each optional field to taking null, unless only the sidecar writes it.
void ExpectDescribed(simdjson::dom::element schema, bool read_only = false) {
  read_only = read_only || schema["readOnly"].is_bool();
  EXPECT_TRUE(schema["description"].is_string()) << schema;
  if (schema["items"].is_object()) ExpectDescribed(schema["items"], read_only);
  simdjson::dom::object properties;
  if (schema["properties"].get(properties) != simdjson::SUCCESS) return;
  const std::string required =
      schema["required"].is_array() ? simdjson::minify(schema["required"]) : "";
  for (const auto field : properties) {
    ExpectDescribed(field.value, read_only);
    const bool optional = required.find(Cat("\"", field.key, "\"")) == std::string::npos;
    const bool nullable = optional && !read_only && !field.value["readOnly"].is_bool();
    EXPECT_EQ(Check(simdjson::minify(field.value), "null").empty(), nullable) << field.key;
  }
}

TEST(V5, EverySchemaIsDescribedAndFitsItsExamples) {
  int schemas = 0;
  for (const BuiltInFile& file : BuiltInFiles()) {
    if (!file.path.starts_with("schemas/v5/")) continue;
    SCOPED_TRACE(file.path);
    ++schemas;
    simdjson::dom::parser parser;
    const simdjson::dom::element schema = parser.parse(std::string(file.text));
    const std::string_view kind = schema["properties"]["kind"]["const"];
    EXPECT_EQ(file.path, Cat("schemas/v5/", kind, ".json"));
    EXPECT_EQ(std::string_view(schema["$id"]), Cat("urn:shardwire:v5:", kind));
    ExpectDescribed(schema);
    const simdjson::dom::array examples = schema["examples"];
    EXPECT_GT(examples.size(), 0);
    for (const simdjson::dom::element example : examples) {
      EXPECT_THAT(Check(file.text, simdjson::minify(example), UnknownFields::kWarn), IsEmpty());
    }
  }
  EXPECT_GE(schemas, 18);
}

TEST(V5, AnInstantNeedsAnOffsetUnlessItIsNoDate) {
  EXPECT_EQ(CheckFees(R"("nextPayAt":"2026-09-01T06:00:00")"),
            Lines{R"(/fees/nextPayAt: "2026-09-01T06:00:00" has no UTC offset; end it with Z)"});
  EXPECT_THAT(CheckFees(R"("nextPayAt":"0001-01-01T00:00:00.0000000")"), IsEmpty());
  EXPECT_THAT(CheckFees(R"("nextPayAt":"0001-01-01T00:00:00+01:00")"), IsEmpty());
  EXPECT_EQ(CheckFees(R"("nextPayAt":"0001-soon")").size(), 1);
}

TEST(V5, IntegersFitADouble) {
  EXPECT_THAT(CheckFees(R"("funds":-9007199254740991,"chargePerPeriod":-1)"), IsEmpty());
  EXPECT_EQ(CheckFees(R"("funds":9007199254740992,"payIntervalSec":-1)").size(), 2);
}

TEST(V5, ALoginTakesAnyTypedNameButOnlyARealAddress) {
  EXPECT_THAT(CheckFrame("account.login.attempt", R"("acct":"")"), IsEmpty());
  EXPECT_EQ(CheckFrame("account.login.attempt", R"("acct":"\u0000\n","ip":"localhost")"),
            Lines{R"(/ip: "localhost" is not an IPv4 address or an IPv6 address)"});
}

TEST(V5, AMisspeltFieldIsPointedOut) {
  EXPECT_EQ(CheckFrame("house.removed", R"("serail":"0x1")"),
            (Lines{"/serial: is required, but missing",
                   R"(/serail: is not a known field; did you mean "serial"?)"}));
}

}  // namespace
}  // namespace shardwire::schema
