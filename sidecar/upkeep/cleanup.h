#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/compact.h"

namespace shardwire::upkeep {

struct Cleanup {
  std::string shard;                    // With an account, it may be empty, for all.
  std::string acct;                     // In lower case. Empty: the shard is to be forgotten.
  std::optional<Instant> announced_at;  // Of an erasure that is repeated after a restore.
};

struct CleanupProgress {
  bool done = false;
  std::string failure;  // Why it has stopped short.
  std::string waits_for;
  std::map<Symbol, std::int64_t> things;  // How many of each go.
  std::int64_t events = 0;                // Erased so far.
};

}  // namespace shardwire::upkeep
