// When an account's notice goes out, and what it lists.
#pragma once

#include <optional>
#include <vector>

#include "watch/state.h"

namespace shardwire::watch {

// Whether it is at the last stage at which a warning can still help.
bool IsUrgent(const State& state, const AlertKey& key, const Alert& alert);
// The most urgent has the lowest. It does not depend on a clock, so pages of alerts fit together.
std::pair<int, std::int64_t> UrgencyOf(const AlertKey& key, const Alert& alert, bool is_urgent);

// Why the shard must state the alert's thing again, if it must.
std::optional<Doubt> DoubtOf(const State& state, const ShardState& shard, const AlertKey& key);
// Absent where the alert has no news waiting, or that news may go out.
std::optional<Doubt> WhyHeld(const State& state, const ShardState& shard, const AlertKey& key,
                             const Alert& alert);

// When an item's news is to go out. None where it has none waiting.
Date ReleaseTime(const State& state, const ShardState& shard, const AlertKey& key,
                 const Alert& alert);
Date ReleaseTime(const State& state, const ShardState& shard, const AlertKey& key,
                 const Outcome& outcome);

// An account's notice as it would be now. It lives until the state changes.
struct Draft {
  struct Item {
    const AlertKey* key;
    const News* news;
    const Alert* alert = nullptr;  // Or else
    const Outcome* outcome = nullptr;
    bool held = false;
    bool urgent = false;
  };

  // With no items, it is the account's last notice.
  explicit Draft(Word account) : acct(std::move(account)) {}
  Draft(const State& state, const ShardState& shard, const Word& account);

  // Puts the most urgent first. Returns how many it had to leave out.
  std::ptrdiff_t Shorten();

  Word acct;
  std::vector<Item> items;
  Date release_at;
};

}  // namespace shardwire::watch
