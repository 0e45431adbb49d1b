#include "simulate/world.h"

#include <map>

#include "gmock/gmock.h"
#include "json/fields.h"
#include "simulate/play.h"

namespace shardwire::simulate {
namespace {

using namespace std::chrono_literals;

constexpr Instant kStart = FromUnixMillis(1'788'220'800'000);
constexpr auto kSpan = 90 * 24h;

Frames History(std::uint64_t seed, Millis step = kSpan) {
  World world({.seed = seed, .start = kStart});
  Frames frames;
  while (world.now() < kStart + kSpan) world.AdvanceTo(world.now() + step, frames);
  return frames;
}

void ForEach(const Frames& frames, absl::FunctionRef<void(const Fields&, Instant)> visit) {
  simdjson::dom::parser parser;
  for (const std::string& text : frames) {
    SCOPED_TRACE(text);
    const Fields frame(parser.parse(text).value());
    visit(frame, FromUnixMillis(frame.Integer("t").value()));
  }
}

TEST(World, HistoryDependsOnTheSeedAlone) {
  EXPECT_EQ(History(1), History(1, 1h));
  EXPECT_NE(History(1), History(2));
}

TEST(World, TimeRunsForwardAndEachAttemptGetsItsResult) {
  Instant last = kStart;
  std::string open_attempt;
  std::set<bool> verdicts;
  ForEach(History(3), [&](const Fields& frame, Instant at) {
    EXPECT_GE(at, std::exchange(last, at));
    EXPECT_LE(at, kStart + kSpan);
    const std::string acct(frame.Text("acct"));
    const bool result = frame.Text("kind") == "account.login.result";
    EXPECT_EQ(open_attempt, result ? acct : "");
    open_attempt = frame.Text("kind") == "account.login.attempt" ? acct : "";
    if (result) verdicts.insert(frame.Bool("accepted").value());
    EXPECT_EQ(frame.Has("reason"), frame.Bool("accepted") == false);
  });
  EXPECT_EQ(verdicts.size(), 2);
}

TEST(World, BoatsSinkThirteenDaysAfterTheirLastRefresh) {
  World world({.houses = 0, .vendors = 0, .boats = 10, .start = kStart});
  Frames frames;
  world.Sweep(frames);
  world.AdvanceTo(kStart + kSpan, frames);
  std::map<std::string, Instant> sinks_at;
  std::set<std::string> causes;
  ForEach(frames, [&](const Fields& frame, Instant at) {
    const std::string serial(frame.Text("serial"));
    if (frame.Text("kind") == "boat.decay") {
      sinks_at[serial] = frame.Time("sinksAt").value();
      EXPECT_TRUE(at == kStart || sinks_at[serial] == at + 13 * 24h);
    } else if (frame.Text("kind") == "boat.removed") {
      causes.emplace(frame.Text("cause"));
      EXPECT_EQ(frame.Text("cause") == "sunk", at > sinks_at.at(serial));
    }
  });
  EXPECT_THAT(causes, testing::ElementsAre("docked", "sunk"));
}

TEST(World, HousesDecayAsServUoDoes) {
  const std::map<std::string_view, std::pair<Millis, Millis>> lengths{
      {"LikeNew", {1h, 1h}},  {"Slightly", {24h, 48h}}, {"Somewhat", {24h, 48h}},
      {"Fairly", {24h, 48h}}, {"Greatly", {24h, 48h}},  {"IDOC", {12h, 24h}}};
  std::map<std::string, Instant> collapse_at;
  int collapses = 0;
  ForEach(History(4), [&](const Fields& frame, Instant at) {
    const std::string serial(frame.Text("serial"));
    const Fields schedule = frame.Object("schedule");
    EXPECT_EQ(schedule.Has("estimatedCollapse"), frame.Text("stage") == "IDOC");
    if (const auto next = schedule.Time("nextStage")) {
      EXPECT_GE(*next - at, lengths.at(frame.Text("stage")).first);
      EXPECT_LE(*next - at, lengths.at(frame.Text("stage")).second);
      if (frame.Text("stage") == "IDOC") collapse_at[serial] = *next;
    } else if (frame.Text("kind") == "house.removed" && collapse_at.contains(serial)) {
      EXPECT_GT(at, collapse_at[serial]);
      EXPECT_LE(at, collapse_at[serial] + 61s);
      ++collapses;
    }
  });
  EXPECT_GT(collapses, 10);
}

TEST(World, AVendorGoesOnTheFirstTickThatItCannotPay) {
  std::map<std::string, std::pair<Instant, bool>> next_tick;  // When, and whether it can pay.
  int dismissals = 0;
  ForEach(History(5), [&](const Fields& frame, Instant at) {
    const std::string serial(frame.Text("serial"));
    const Fields fees = frame.Object("fees");
    const bool dismissed = frame.Text("kind") == "vendor.removed";
    const auto known = next_tick.find(serial);
    if (dismissed && frame.Text("goods") != "crate") {  // A lease or a collapse came first.
      if (known != next_tick.end()) {
        EXPECT_LE(at, known->second.first + 60s);
      }
      return;
    }
    if (known != next_tick.end() && fees.Time("nextPayAt") != known->second.first) {
      EXPECT_GE(at, known->second.first);
      EXPECT_LE(at, known->second.first + 60s);
      EXPECT_NE(dismissed, known->second.second);
      dismissals += dismissed ? 1 : 0;
    }
    if (fees) {
      next_tick[serial] = {fees.Time("nextPayAt").value(),
                           fees.Integer("funds") >= fees.Integer("chargePerPeriod")};
    }
  });
  EXPECT_GT(dismissals, 10);
}

TEST(World, ALeaseTakesItsRentEachWeekOrEnds) {
  struct Lease {
    Instant next_at;
    std::int64_t left_after_rent;
  };
  std::map<std::string, Lease> leases;
  int renewals = 0;
  int ends = 0;
  ForEach(History(6), [&](const Fields& frame, Instant at) {
    const std::string serial(frame.Text("serial"));
    const Fields fees = frame.Object("fees");
    const Fields rent = fees.Object("rent");
    if (const auto known = leases.find(serial); known != leases.end()) {
      const Lease lease = known->second;
      EXPECT_LE(at, lease.next_at);
      EXPECT_EQ(frame.Text("goods") == "inventory",
                at == lease.next_at && lease.left_after_rent < 0);
      if (frame.Text("goods") == "inventory") {
        EXPECT_EQ(frame.Time("reclaimBy"), at + 7 * 24h);
        ++ends;
      } else if (at == lease.next_at) {
        EXPECT_EQ(fees.Integer("funds"), lease.left_after_rent);
        EXPECT_EQ(rent.Time("nextAt"), at + 7 * 24h);
        ++renewals;
      }
    }
    if (rent) {
      leases[serial] = {rent.Time("nextAt").value(),
                        fees.Integer("funds").value() - rent.Integer("price").value()};
    }
  });
  EXPECT_GT(renewals, 0);
  EXPECT_GT(ends, 0);
}

TEST(World, ACollapseLeavesTheVendorsGoodsOnTheGroundForAnHour) {
  std::map<std::string, std::string> house_of;
  std::map<std::string, Instant> fell_at;
  int losses = 0;
  ForEach(History(7), [&](const Fields& frame, Instant at) {
    const std::string serial(frame.Text("serial"));
    if (frame.Text("kind") == "house.removed") fell_at[serial] = at;
    if (frame.Text("kind") == "vendor.listing") {
      house_of[serial] = frame.Object("house").Text("serial");
      EXPECT_FALSE(fell_at.contains(house_of[serial]));
    }
    if (frame.Text("kind") != "vendor.removed" || !house_of.contains(serial)) return;
    const auto fell = fell_at.find(house_of[serial]);
    ASSERT_EQ(frame.Text("cause") == "collapsed", fell != fell_at.end());
    if (fell == fell_at.end()) return;
    EXPECT_EQ(at, fell->second);
    EXPECT_EQ(frame.Text("goods"), "ground");
    EXPECT_EQ(frame.Time("reclaimBy"), at + 1h);
    ++losses;
  });
  EXPECT_GT(losses, 0);
}

TEST(World, AHouseIsCondemnedOnItsDateUnlessItsOwnerReturns) {
  std::map<std::string, Instant> dates;
  int condemned = 0;
  int put_off = 0;
  ForEach(History(8), [&](const Fields& frame, Instant at) {
    if (frame.Text("kind") != "house.decay") return;
    const std::string serial(frame.Text("serial"));
    const auto date = frame.Time("condemnAt");
    EXPECT_EQ(date.has_value(), frame.Text("decayType") == "AutoRefresh");
    EXPECT_EQ(date.has_value(), frame.Text("stage") == "Ageless");
    if (const auto known = dates.extract(serial); known && date) {
      EXPECT_LT(at, known.mapped());
      EXPECT_GT(*date, known.mapped());
      ++put_off;
    } else if (known) {
      EXPECT_EQ(at, known.mapped());
      EXPECT_EQ(frame.Text("decayType"), "Condemned");
      ++condemned;
    }
    if (date) dates[serial] = *date;
  });
  EXPECT_GT(condemned, 0);
  EXPECT_GT(put_off, 0);
}

TEST(World, AMarketHasEnoughToSearchAndFilter) {
  Frames frames;
  World({.vendors = 100, .start = kStart}).Sweep(frames);
  std::map<std::string, std::set<std::string>> seen;
  const auto note = [&seen](const Fields& holder, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (const auto value = holder.Find(name)) seen[name].insert(simdjson::minify(*value));
    }
  };
  ForEach(frames, [&](const Fields& frame, Instant) {
    note(frame, {"map", "region", "searchable"});
    for (const auto& element : frame.Items("items")) {
      const Fields item(element);
      note(item, {"title", "properties", "contents", "price"});
      EXPECT_GE(item.Integer("price"), item.Integer("amount"));
    }
  });
  const std::map<std::string, std::size_t> least{
      {"map", 4},      {"region", 8},  {"searchable", 2},  {"title", 80},
      {"contents", 5}, {"price", 200}, {"properties", 100}};
  for (const auto& [name, count] : least) EXPECT_GE(seen[name].size(), count) << name;
}

TEST(World, ASweepCountsWhatItSends) {
  Frames frames;
  World({.houses = 3, .vendors = 0, .start = kStart}).Sweep(frames);
  ASSERT_EQ(frames.size(), 7);
  EXPECT_THAT(frames[4], ::testing::HasSubstr(R"("of":"houses","count":3)"));
  EXPECT_THAT(frames[6], ::testing::HasSubstr(R"("of":"vendors","count":0)"));
}

TEST(Transcribe, FailsRatherThanPassThePresent) {
  World world({.start = kStart});
  EXPECT_FALSE(
      Transcribe(world, {"s", "b"}, 1'000'000, kStart + 7h, [](auto) { return true; }).ok());
  EXPECT_EQ(world.now(), kStart + 7h);
}

}  // namespace
}  // namespace shardwire::simulate
