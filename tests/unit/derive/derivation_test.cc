#include "derive/derivation.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace shardwire::derive {
namespace {

// The members of `derived`, then the pointers that are removed.
std::string Derive(std::string_view kind, const std::string& frame) {
  simdjson::dom::parser parser;
  Derivation out;
  RuleFor(kind)(Fields(parser.parse(frame).value()), out);
  std::string text;
  JsonWriter json(text);
  out.derived.Write(json);
  text = text.substr(text.find('{') + 1);
  text.pop_back();
  for (const std::string& pointer : out.removed) text += " -" + pointer;
  return text;
}

std::string Vendor(const std::string& fees) {
  const std::string text = Derive("vendor.listing", Cat(R"({"fees":{)", fees, "}}"));
  const std::string_view usual = R"("exempt":false)";
  return text.starts_with(usual) ? text.substr(usual.size()) : text;
}

const std::string kTwoDays =
    R"("funds":130,"chargePerPeriod":60,"payIntervalSec":86400,"nextPayAt":"2026-09-01T06:00:00Z")";

TEST(Vendor, ASentValueStandsAndIsChecked) {
  EXPECT_EQ(
      Vendor(kTwoDays + R"(,"periodsRemaining":3)"),
      R"(,"periodsRemaining":3,"dismissalAt":"2026-09-04T06:00:00.000Z","dismissalCause":"fees","warnings":["fees-disagree"])");
  EXPECT_EQ(
      Vendor(kTwoDays + R"(,"dismissalAt":"2026-09-03T06:00:01Z")"),
      R"(,"periodsRemaining":2,"dismissalAt":"2026-09-03T06:00:01.000Z","dismissalCause":"fees")");
  EXPECT_THAT(Vendor(kTwoDays + R"(,"dismissalAt":"2026-09-03T06:00:01.001Z")"),
              testing::HasSubstr("fees-disagree"));
}

TEST(Vendor, NoPeriodIsAssumed) {
  EXPECT_EQ(Vendor(R"("funds":60,"chargePerPeriod":60,"nextPayAt":"2026-09-01T06:00:00Z")"),
            R"(,"periodsRemaining":1)");
  EXPECT_EQ(
      Vendor(R"("funds":59,"chargePerPeriod":60,"nextPayAt":"2026-09-01T06:00:00Z")"),
      R"(,"periodsRemaining":0,"dismissalAt":"2026-09-01T06:00:00.000Z","dismissalCause":"fees")");
  EXPECT_EQ(Vendor(R"("funds":60,"chargePerPeriod":0,"nextPayAt":"2026-09-01T06:00:00Z")"), "");
}

TEST(Vendor, ADatePastYear9999IsLeftOut) {
  EXPECT_EQ(Vendor(R"("funds":9007199254740991,"chargePerPeriod":1,"payIntervalSec":86400,)"
                   R"("nextPayAt":"2026-09-01T06:00:00Z")"),
            R"(,"periodsRemaining":9007199254740991)");
}

TEST(Vendor, ALeaseCountsWhereItEndsFirst) {
  EXPECT_THAT(Vendor(kTwoDays + R"(,"rentalEndsAt":"2026-09-02T00:00:00Z")"),
              testing::EndsWith(R"("2026-09-02T00:00:00.000Z","dismissalCause":"rental")"));
  EXPECT_THAT(Vendor(kTwoDays + R"(,"rentalEndsAt":"2026-09-09T00:00:00Z")"),
              testing::EndsWith(R"("2026-09-03T06:00:00.000Z","dismissalCause":"fees")"));
}

TEST(Vendor, ASentDateThatIsTheLeasesEndIsNoMatterOfFees) {
  EXPECT_THAT(
      Vendor(kTwoDays +
             R"(,"rentalEndsAt":"2026-09-02T00:00:00Z","dismissalAt":"2026-09-02T00:00:00Z")"),
      testing::EndsWith(R"("2026-09-02T00:00:00.000Z","dismissalCause":"rental")"));
}

TEST(Vendor, AnExemptOneLosesItsSchedule) {
  EXPECT_EQ(Vendor(kTwoDays +
                   R"(,"exempt":true,"periodsRemaining":2,"dismissalAt":"0001-01-01T00:00:00")"),
            R"("exempt":true,"warnings":["exempt-with-schedule"] -/fees/periodsRemaining)");
}

std::string House(const std::string& fields, const std::string& schedule) {
  return Derive("house.decay", Cat("{", fields, R"(,"schedule":{)", schedule, "}}"));
}

TEST(House, AGuessIsRemoved) {
  for (const char* fields : {R"("stage":"Greatly")", R"("stage":"IDOC","demolitionHeld":true)",
                             R"("stage":"IDOC","decayType":"AutoRefresh")"}) {
    EXPECT_EQ(House(fields, R"("dynamicDecay":true,"estimatedCollapse":"2026-09-02T00:00:00Z")"),
              R"("warnings":["collapse-guess"] -/schedule/estimatedCollapse)");
  }
}

TEST(House, ASentDateStandsAndIsChecked) {
  EXPECT_EQ(
      House(
          R"("stage":"IDOC","ownerAcct":"Aldric")",
          R"("dynamicDecay":true,"nextStage":"2026-09-03T00:00:00Z","estimatedCollapse":"2026-09-02T00:00:00Z")"),
      R"("collapseAt":"2026-09-02T00:00:00.000Z","warnings":["collapse-disagrees"])");
}

TEST(Login, OnlyAResultHasAVerdict) {
  EXPECT_EQ(Derive("account.login.attempt", R"({"accepted":true})"),
            R"("warnings":["attempt-verdict"] -/accepted)");
  EXPECT_EQ(Derive("account.login.result", R"({"accepted":true,"reason":"Invalid"})"),
            R"("verdict":"accepted","warnings":["reason-on-accept"] -/reason)");
  EXPECT_EQ(Derive("account.login.result", R"({"accepted":true,"reason":null})"),
            R"("verdict":"accepted")");
}

}  // namespace
}  // namespace shardwire::derive
