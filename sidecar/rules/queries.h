// Reads of the state, for HTTP. Each walks at most all of it once.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "event/state_query.h"
#include "rules/state.h"

namespace shardwire::rules {

struct Selected {
  Position position = 0;  // Of its latest event.
  std::string key;        // As `after` takes it.
};

// In the order of their keys, with one more than the limit where there are more.
absl::StatusOr<std::vector<Selected>> Select(const State& state, const StateQuery& query);

// Time left is by each shard's own clock.
WorldSummary Summarise(const State& state);

}  // namespace shardwire::rules
