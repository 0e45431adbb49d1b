#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/instant.h"

namespace shardwire::intake {

struct Cleanup {
  std::string shard;                    // With an account, it may be empty, for all.
  std::string acct;                     // In lower case. Empty: the shard is to be forgotten.
  std::optional<Instant> announced_at;  // Of an erasure that is repeated after a restore.
};

struct CleanupProgress {
  bool done = false;
  std::string failure;  // Why it has stopped short.
  std::string waits_for;
  std::int64_t houses = 0;
  std::int64_t vendors = 0;
  std::int64_t events = 0;  // Erased so far.
};

}  // namespace shardwire::intake
