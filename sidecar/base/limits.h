// The limits that docs/protocol.md states.
#pragma once

#include <cstddef>

namespace shardwire {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
inline constexpr std::size_t kGiB = 1024 * kMiB;

inline constexpr std::size_t kMaxFrameBytes = 512 * kKiB;
inline constexpr int kMaxFrameDepth = 32;
inline constexpr std::size_t kMaxRawBytes = 4 * kKiB;
inline constexpr std::size_t kMaxNameBytes = 64;
inline constexpr std::size_t kMaxSubjectBytes = kKiB;
inline constexpr std::size_t kMaxShards = 1000;
inline constexpr std::size_t kMaxConnections = 2048;

}  // namespace shardwire
