#pragma once

#include <cstdint>
#include <iterator>

#include "base/instant.h"

namespace shardwire::simulate {

// SplitMix64. The standard distributions differ between libraries, and a seed must not.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  std::uint64_t Roll() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }
  // Both ends included.
  std::int64_t Between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(Roll() % static_cast<std::uint64_t>(high - low + 1));
  }
  Millis Between(Millis low, Millis high) { return Millis(Between(low.count(), high.count())); }
  bool OneIn(std::int64_t chances) { return Between(1, chances) == 1; }
  auto Pick(const auto& choices) { return choices[Roll() % std::size(choices)]; }

 private:
  std::uint64_t state_;
};

}  // namespace shardwire::simulate
