// Reads of the state, for any thread. Each walks at most all of it once, and holds its lock for a
// few entries at a time, so intake goes on meanwhile.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "watch/state.h"
#include "watch/state_query.h"

namespace shardwire::watch {

struct Selected {
  Position position = 0;   // Of its latest event.
  std::string key;         // As `after` takes it.
  std::int64_t count = 0;  // For a cause of rejections: how many,
  Instant since;           // and from when.
  bool has_text = false;   // Its account or key has the query's text.
};

// In the order of their keys, with one more than the limit where there are more. The state knows
// no names and no maps. So where NeedsEvents, it has no limit, and the caller applies EventMatches.
absl::StatusOr<std::vector<Selected>> Select(const State& state, const StateQuery& query);
inline bool NeedsEvents(const StateQuery& query) {
  return !query.text.empty() || !query.map.empty();
}
bool EventMatches(const Fields& data, const Selected& selected, const StateQuery& query);

// The event that the state holds for a compacted topic's key, or 0. Absent where the state cannot
// say. Only for the intake thread.
std::optional<Position> HeldFor(const State& state, const Route& key);

Position LastApplied(const State& state);

std::vector<AccountNews> NewsOf(const State& state, const Word& acct);
HeldNews CountHeldNews(const State& state, const std::string& name);

// Time left is by each shard's own clock.
WorldSummary Summarise(const State& state);

}  // namespace shardwire::watch
