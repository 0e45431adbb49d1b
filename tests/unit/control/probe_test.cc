#include "control/probe.h"

#include <gmock/gmock.h>

namespace shardwire::control {
namespace {

using std::chrono::hours;
using std::chrono::seconds;
using testing::HasSubstr;
using Password = Probe::Password;
using State = ProbeStatus::State;

class ProbeTest : public testing::Test {
 protected:
  ProbeTest() { probe_.Rearm(now_); }

  // Lets time pass until the probe logs in.
  std::optional<Password> NextLogin(Millis within = seconds(30)) {
    for (const Millis end = now_ + within; now_ < end; now_ += Millis(50)) {
      if (const auto password = probe_.Tick(now_)) return password;
    }
    return std::nullopt;
  }
  void Run(bool second_accepted, std::string_view reason) {
    ASSERT_EQ(NextLogin(), Password::kRight);
    probe_.OnResult(true, "", now_);
    ASSERT_EQ(NextLogin(), Password::kWrong);
    EXPECT_EQ(state(), State::kArming);
    probe_.OnResult(second_accepted, reason, now_);
  }
  State state() const { return probe_.status().state; }

  Millis now_ = hours(100);
  Probe probe_{"Probe42", hours(2)};
};

TEST(ProbeAccount, IsOnlyProbeAndDigits) {
  for (const char* account :
       {"admin", "probe", "probe1x", "probe-1", " probe1", "xprobe1", "probe1\n"}) {
    Probe probe(account, hours(2));
    probe.Rearm({});
    EXPECT_EQ(probe.Tick(hours(9)), std::nullopt) << account;
    EXPECT_EQ(probe.status().state, State::kNotOurs) << account;
  }
  EXPECT_EQ(Probe("", hours(2)).status().state, State::kDisabled);
}

TEST_F(ProbeTest, AnAcceptAndThenBadPassArmItUntilTheInterval) {
  Run(false, "BadPass");
  EXPECT_EQ(NextLogin(hours(2)), std::nullopt);
  EXPECT_EQ(state(), State::kArmed);
  EXPECT_EQ(NextLogin(), Password::kRight);
  EXPECT_EQ(state(), State::kArming);
}

TEST_F(ProbeTest, TwoAcceptsAreAVerdictReadTooEarly) {
  Run(true, "");
  EXPECT_EQ(state(), State::kUnconfirmed);
  EXPECT_THAT(probe_.status().detail, HasSubstr("too early"));
}

TEST_F(ProbeTest, AnotherRefusalIsNoProof) {
  Run(false, "Blocked");
  EXPECT_EQ(state(), State::kUnconfirmed);
}

TEST_F(ProbeTest, AResultAfterFiveSecondsIsTooLate) {
  NextLogin();
  probe_.OnResult(true, "", now_);
  NextLogin();
  probe_.Tick(now_ + Millis(4999));
  EXPECT_EQ(state(), State::kArming);
  probe_.Tick(now_ + seconds(5));
  probe_.OnResult(false, "BadPass", now_ + seconds(5));
  EXPECT_EQ(state(), State::kUnconfirmed);
}

TEST_F(ProbeTest, ResultsThatItDidNotCauseProveNothing) {
  probe_.OnResult(true, "", now_);
  probe_.OnResult(false, "BadPass", now_);
  EXPECT_EQ(state(), State::kArming);
}

TEST_F(ProbeTest, WaitsOutServuosThrottle) {
  for (const int throttle : {2, 2, 10, 10, 20}) {
    Run(false, "BadPass");
    probe_.Rearm(now_);
    EXPECT_EQ(state(), State::kArming);
    EXPECT_EQ(NextLogin(seconds(throttle)), std::nullopt);
  }
}

}  // namespace
}  // namespace shardwire::control
