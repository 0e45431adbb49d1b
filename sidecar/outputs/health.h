// How one output is doing. Status, metrics and `doctor` know nothing else of it. It holds no secret
// and no player's name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/instant.h"
#include "event/cursor.h"

namespace shardwire::outputs {

// What an output that sends one message at a time has done, over all its runs.
struct Tally {
  bool off = false;  // Its receiver has said that it is gone for good.
  std::int64_t posted = 0;
  std::int64_t posted_elsewhere = 0;  // Of those, to its earlier addresses.
  std::string last_error;
  std::optional<Instant> last_error_at;
  std::int64_t set_aside = 0;
  std::string last_set_aside;
  std::optional<Instant> missed_at;  // When it last found that retention had dropped its events.
};

// What such an output has yet to do.
struct Debts {
  std::int64_t accounts = 0;
  std::int64_t refused = 0;  // Of those accounts.
  std::optional<Instant> since;
  std::int64_t still_aside = 0;
};

struct Health {
  std::string kind;     // "kafka", "market", "webhook", "mail" or "discord".
  std::string name;     // Where there can be several of its kind.
  std::string trouble;  // Empty where it works.
  std::string cure;     // For the trouble.
  std::vector<std::string> warnings;
  std::int64_t backlog = 0;
  Position settled = 0;                  // The backlog's oldest event is the one after this.
  std::optional<Instant> backlog_since;  // Where the backlog is no run of events.
  std::optional<Tally> tally;
  Debts debts;
};

}  // namespace shardwire::outputs
