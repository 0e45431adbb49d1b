// The one rule for trying again.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/instant.h"

namespace shardwire::owed {

inline constexpr Millis kLongestWait = std::chrono::minutes(10);

// A second after the first failure, and twice as long after each other. `chance` is any random
// number. It moves the wait by up to a quarter, so that what failed together does not come back
// together.
inline Millis WaitAfter(int failures, std::uint64_t chance) {
  const Millis wait =
      std::min<Millis>(std::chrono::seconds(1 << std::min(failures - 1, 10)), kLongestWait);
  const Millis jitter(chance % (wait.count() / 4));
  return wait + jitter <= kLongestWait ? wait + jitter : wait - jitter;
}

}  // namespace shardwire::owed
