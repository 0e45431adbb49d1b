// Durations and sizes, as settings and flags spell them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/instant.h"

namespace shardwire {

// A whole number and a unit: ms, s, m, h or d.
absl::StatusOr<Millis> ParseDuration(std::string_view text);
// In the largest of those units that is exact, with hours for days: "72h", "90m".
std::string FormatDuration(Millis duration);

// A whole number of bytes, or of KB, MB, GB, KiB, MiB or GiB.
absl::StatusOr<std::uint64_t> ParseSize(std::string_view text);
// Rounded, for people: "1.5 GiB".
std::string FormatSize(std::uint64_t bytes);

}  // namespace shardwire
