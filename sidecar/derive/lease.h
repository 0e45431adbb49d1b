// Fees and rent come out of one purse in order of time. The first that cannot be paid is the end.

#pragma once

#include <cstdint>
#include <optional>

#include "base/instant.h"

namespace shardwire::derive {

struct Payments {
  std::int64_t amount = 0;
  Instant first_at;
  std::int64_t interval_sec = 1;
};

struct LeaseEnd {
  Instant at;      // The earliest, in any order that late timers allow.
  Instant latest;  // If every timer is on time.
  bool by_rent = false;
};

// Absent where the funds outlast the calendar.
std::optional<LeaseEnd> FirstUnpaid(std::int64_t funds, const std::optional<Payments>& fees,
                                    const Payments& rent);

}  // namespace shardwire::derive
