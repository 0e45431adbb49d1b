#include "intake/intake.h"

#include <gmock/gmock.h>

#include <fstream>

#include "base/text.h"
#include "config/settings.h"

namespace shardwire::intake {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class IntakeTest : public testing::Test {
 protected:
  std::vector<std::string> Take(const std::string& line) {
    intake_.Take({1}, {line}, Arrival::At({FromUnixMillis(1798219000000)}));
    std::vector<std::string> events;
    for (const Batch& batch : log_.pending()) {
      batch.ForEach(
          0, [&](const Record& record) { return !events.emplace_back(record.event).empty(); });
    }
    intake_.ClearLog();
    return events;
  }

  catalog::Catalog catalog_ = catalog::Catalog::Load({}).value();
  EventLog log_{{.epoch = 0xAB}};
  watch::State state_{config::LoadSettings("", {}).value().alerts, catalog_.things()};
  Intake intake_{catalog_, {.plain_shard = "britannia"}, {}, state_, log_};
};

TEST_F(IntakeTest, SplicesTheFactsIntoTheFramesOwnBytes) {
  const std::string frame =
      R"({"kind":"vendor.listing", "t":1788221005000,"serial":"0x1a2b3","fees":{"funds":82504,)"
      R"("chargePerPeriod":10548,"payIntervalSec":86400,"nextPayAt":"2026-09-01T06:00:00Z"})";
  EXPECT_THAT(
      Take(frame + "}"),
      ElementsAre(
          R"({"specversion":"1.0","id":"00000000000000ab-1","source":"/shards/britannia",)"
          R"("type":"vendor.listing","subject":"0x0001A2B3","time":"2026-09-01T00:03:25.000Z",)"
          R"("dataschema":"urn:shardwire:v5:vendor.listing","data":)" +
          frame +
          R"(,"derived":{"exempt":false,"periodsRemaining":7,)"
          R"("dismissalAt":"2026-09-08T06:00:00.000Z","dismissalCause":"fees"}}})"));
}

TEST_F(IntakeTest, GivesWhatServuoDid) {
  std::ifstream cases(PROJECT_ROOT "/tests/fixtures/servuo-cases.jsonl");
  simdjson::dom::parser case_parser;
  simdjson::dom::parser event_parser;
  int count = 0;
  for (std::string line; std::getline(cases, line); ++count) {
    const simdjson::dom::element one = case_parser.parse(line);
    const std::string event = Take(simdjson::minify(one["frame"].value())).at(0);
    const simdjson::dom::element derived = event_parser.parse(event)["data"]["derived"];
    for (const auto [name, expected] : simdjson::dom::object(one["expect"])) {
      const auto actual = Fields(derived).Find(name);
      EXPECT_EQ(actual ? simdjson::minify(*actual) : "null", simdjson::minify(expected)) << line;
    }
  }
  EXPECT_GT(count, 100);
}

TEST_F(IntakeTest, ATimeFarAheadCountsAsTheArrival) {
  EXPECT_THAT(Take(R"({"kind":"server.heartbeat","t":1798219300001})").at(0),
              testing::AllOf(HasSubstr("2026-12-25T17:16:40.000Z"), HasSubstr("clock-ahead")));
}

TEST_F(IntakeTest, NoEventRepeatsASecret) {
  for (const char* line :
       {R"({"kind":"server.hello","token":"hunter2"})",
        R"({"kind":"account.login.result","acct":"token","accepted":"hunter2"})",
        R"({"kind":"x","p\u0061ssword":"hunter2"})", R"({"password":hunter2})",
        R"({"kind":"server.hello","protocol":5,"shard":"s","bootId":"b","token":"hunter2"})"}) {
    EXPECT_THAT(Take(line), ElementsAre(Not(HasSubstr("hunter2"))));
  }
}

TEST_F(IntakeTest, AnArrayOfFramesIsToldWhatToDo) {
  EXPECT_THAT(Take(R"([{"kind":"x"}])"), ElementsAre(HasSubstr("one frame on each line")));
}

}  // namespace
}  // namespace shardwire::intake
