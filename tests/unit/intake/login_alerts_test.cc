// Logins, and the silence of a shard.
#include "intake/scenario.h"

namespace shardwire::intake {
namespace {

using namespace std::chrono_literals;

std::string Fail(Scenario& s, Millis at, int times = 1) {
  std::string caused;
  while (times-- > 0) caused += s.Send(at, LoginResult("Aldric", "BadPass"));
  return caused;
}

TEST(LoginFailures, TheFifthInTenMinutesRaisesAndQuietExpiresIt) {
  Scenario s;
  EXPECT_EQ(Fail(s, 0min), "");
  EXPECT_EQ(Fail(s, 11min, 4), "");
  EXPECT_EQ(s.Send(11min, LoginResult("Aldric", "Blocked")), "");
  EXPECT_EQ(s.Send(11min, LoginResult("Brina", "BadPass")), "");
  EXPECT_EQ(s.Send(12min, LoginResult("ALDRIC", "BadPass", "192.0.2.9")),
            "alert.raised login-failures");
  EXPECT_EQ(s.Data("acct"), "aldric");
  EXPECT_EQ(s.Data("ip"), "192.0.2.9");
  EXPECT_EQ(s.Data("expiresAt"), "2026-09-02T00:12:00.000Z");
  EXPECT_EQ(Fail(s, 20min, 6), "");
  EXPECT_EQ(s.Tick(30min - 1ms), "");
  EXPECT_EQ(s.Tick(30min), "alert.cleared expired");
  EXPECT_EQ(Fail(s, 31min, 4), "");
  EXPECT_EQ(Fail(s, 31min), "alert.raised login-failures");
}

TEST(LoginFailures, OneAtTheVeryEndOfTheQuietRaisesNoSecondAlert) {
  Scenario s;
  Fail(s, 0min, 5);
  EXPECT_EQ(Fail(s, 10min), "");
}

TEST(LoginFailures, AnAcceptWhileItStandsRaisesOnceAndExpiresWithIt) {
  Scenario s;
  Fail(s, 0min, 5);
  EXPECT_EQ(s.Send(1min, LoginResult("aldric", "")), "alert.raised login-after-failures");
  EXPECT_EQ(s.Send(2min, LoginResult("aldric", "")), "");
  EXPECT_EQ(Fail(s, 5min), "");
  EXPECT_EQ(s.Tick(14min), "");
  EXPECT_EQ(s.Send(16min, LoginResult("aldric", "")),
            "alert.cleared expired, alert.cleared expired");
}

TEST(LoginFailures, FollowsItsSettings) {
  Scenario s({"alerts.login_failures.count=2", "alerts.login_failures.window=1m",
              "alerts.login_after_failures.enabled=false"});
  EXPECT_EQ(Fail(s, 0s), "");
  EXPECT_EQ(Fail(s, 61s), "");
  EXPECT_EQ(Fail(s, 62s), "alert.raised login-failures");
  EXPECT_EQ(s.Send(63s, LoginResult("aldric", "")), "");
  EXPECT_EQ(s.Tick(122s), "alert.cleared expired");
  Scenario off({"alerts.login_failures.enabled=false"});
  EXPECT_EQ(Fail(off, 0s, 9), "");
}

TEST(LoginNewAddress, IsOffByDefaultAndNeedsAnEarlierLogin) {
  for (const bool on : {false, true}) {
    Scenario s(on ? Lines{"alerts.login_new_address.enabled=true"} : Lines{});
    EXPECT_EQ(s.Send(0h, LoginResult("Aldric", "", "192.0.2.1")), "");
    EXPECT_EQ(s.Send(0h, LoginResult("Aldric", "BadPass", "192.0.2.2")), "");
    EXPECT_EQ(s.Send(0h, LoginResult("Aldric", "", "")), "");
    EXPECT_EQ(s.Send(1h, LoginResult("aldric", "", "192.0.2.2")),
              on ? "alert.raised login-new-address" : "");
    EXPECT_EQ(s.Tick(25h), on ? "alert.cleared expired" : "");
    EXPECT_EQ(s.Send(26h, LoginResult("Aldric", "", "192.0.2.2")), "");
  }
}

TEST(Unconfirmed, OneResultSettlesOneAttemptOfItsAccountAndAddress) {
  Scenario s;
  s.Send(0s, LoginAttempt("Aldric"));
  s.Send(1s, LoginAttempt("Aldric"));
  s.Send(2s, LoginResult("ALDRIC", ""));
  s.Send(2s, LoginResult("Aldric", "", "192.0.2.2"));
  s.Send(2s, LoginResult("Brina", ""));
  EXPECT_EQ(s.Tick(6s - 1ms), "");
  EXPECT_EQ(s.Tick(6s), "account.login.unconfirmed");
  EXPECT_EQ(s.Data("derived/verdict"), "unconfirmed");
  EXPECT_EQ(s.Data("ip"), "192.0.2.1");
  EXPECT_EQ(s.Tick(1h), "");
}

TEST(Unconfirmed, NeverCountsAsAFailureWhateverTheName) {
  for (const std::string name : {"Aldric", "", "a\\u0000\\n"}) {
    Scenario s({"logins.unconfirmed_after=1s", "alerts.login_failures.count=1"});
    s.Send(0s, LoginAttempt(name));
    EXPECT_EQ(s.Tick(1s), "account.login.unconfirmed") << name;
  }
}

TEST(Unconfirmed, EachAttemptIsReportedOnceAfterAStepBack) {
  Scenario s;
  s.Send(60s, LoginAttempt("Aldric"));
  s.Greet(0s, "second");
  s.Send(0s, LoginAttempt("Aldric"));
  EXPECT_EQ(s.Tick(5s), "account.login.unconfirmed, account.login.unconfirmed");
  EXPECT_NE(s.Data("attemptedAt", 1), s.Data("attemptedAt", 2));
}

TEST(Logins, InventedNamesStayWithinTheBounds) {
  Scenario s({"alerts.login_failures.count=1"});
  for (int n = 0; n < 20'100; ++n) s.Send(0s, LoginResult(Cat("name", n), "BadPass"));
  s.Tick(0s);  // The newest is spared until the next frame.
  EXPECT_EQ(s.shard().failures.size(), 20'000);
  EXPECT_EQ(s.shard().alerts.size(), 20'000);
  for (int n = 0; n < 5'000; ++n) s.Send(0s, LoginAttempt(Cat("name", n)));
  EXPECT_EQ(s.Send(0s, LoginAttempt("one more")), "account.login.unconfirmed");
  EXPECT_EQ(s.shard().attempts.size(), 5'000);
  EXPECT_EQ(s.Send(0s, LoginResult(std::string(65, 'x'), "BadPass")), "");
}

TEST(ShardDown, IsRaisedAfterSixMissedHeartbeatsAndClearedOnReturn) {
  Scenario s;
  EXPECT_EQ(s.Silence(30s - 1ms), "");
  EXPECT_EQ(s.Silence(30s), "alert.raised shard-down");
  const std::string id = s.Data("alertId");
  EXPECT_EQ(s.Silence(1h), "");
  EXPECT_EQ(s.Greet(1h, "second"), "alert.cleared resolved");
  EXPECT_EQ(s.Data("alertId"), id);
  s.Send(1h, R"("kind":"server.options","options":{"heartbeatSec":60})");
  EXPECT_EQ(s.Silence(359s), "");
  EXPECT_EQ(s.Silence(360s), "alert.raised shard-down");
}

TEST(ShardDown, FollowsItsSettingsAndNothingElseFallsDue) {
  EXPECT_EQ(Scenario({"alerts.shard_down.missed=2", "alerts.shard_down.heartbeat=1s"}).Silence(2s),
            "alert.raised shard-down");
  Scenario s({"alerts.shard_down.enabled=false"});
  s.Send(0h, Vendor(1, 100h));
  EXPECT_EQ(s.Silence(200h), "");
}

}  // namespace
}  // namespace shardwire::intake
