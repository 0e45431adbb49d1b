#pragma once

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "base/instant.h"
#include "base/text.h"

namespace shardwire {

// `probe` and digits, in any case, within a login packet's 30 characters. The sidecar logs in to no
// other account.
inline bool IsProbeAccount(std::string_view account) {
  constexpr std::size_t kDigitsAt = 5;
  return absl::StartsWithIgnoreCase(Absl(account), "probe") && account.size() > kDigitsAt &&
         account.size() <= 30 &&
         account.find_first_not_of("0123456789", kDigitsAt) == std::string_view::npos;
}

// The thresholds of the rules that are about no thing. Their defaults stand in config/settings.cc.
struct AlertSettings {
  struct LoginFailures {
    bool enabled = false;
    int count = 0;
    Millis window{};
  } login_failures;
  bool login_after_failures = false;
  bool login_new_address = false;
  struct ShardDown {
    bool enabled = false;
    int missed = 0;
    Millis heartbeat{};  // Where the shard has not said.
  } shard_down;
  Millis unconfirmed_after{};

  struct Notices {
    Millis gather{};
    Millis quiet{};
    Millis keep{};
  } notices;
  // Its logins are marked, and raise nothing.
  struct Probe {
    std::string account;
    std::string shard;  // Empty: any.

    bool Is(std::string_view on_shard, std::string_view acct) const {
      return IsProbeAccount(account) && (shard.empty() || shard == on_shard) &&
             absl::EqualsIgnoreCase(account, Absl(acct));
    }
  } probe;
};

}  // namespace shardwire
