// Reads of the state, for any thread. Each walks at most all of it once, and holds its lock for a
// few entries at a time, so intake goes on meanwhile.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "rules/state.h"
#include "rules/state_query.h"

namespace shardwire::rules {

struct Selected {
  Position position = 0;   // Of its latest event.
  std::string key;         // As `after` takes it.
  std::int64_t count = 0;  // For a cause of rejections: how many,
  Instant since;           // and from when.
};

// In the order of their keys, with one more than the limit where there are more.
absl::StatusOr<std::vector<Selected>> Select(const State& state, const StateQuery& query);

Position LastApplied(const State& state);

HeldNews CountHeldNews(const State& state, const std::string& name);

// Time left is by each shard's own clock.
WorldSummary Summarise(const State& state);

}  // namespace shardwire::rules
