// A way to reach people or their website. Order, retries, status, metrics and `doctor` come with
// the Courier that drives it.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "event/batch.h"

namespace shardwire::owed {

struct Wants {
  std::vector<std::string> types;
  bool outages = false;     // The events of `shard-down`, whatever the types.
  bool for_people = false;  // They want nothing from the past, and only how each shard is now.

  bool Has(std::string_view type) const { return std::ranges::find(types, type) != types.end(); }
};

struct Receipt {
  enum class Verdict {
    kDelivered,
    kLater,
    kNever,  // The receiver is gone for good, so the way is off until its address changes.
  };
  enum class Fault {
    kRefused,      // This delays only the event's own account or thread.
    kBadEvent,     // The same, and the receiver says that the event itself is wrong.
    kUnreachable,  // It says nothing of the event, and pauses the whole way.
    kNoAnswer,     // It pauses the whole way, but the event may be the cause.
  };

  Verdict verdict = Verdict::kDelivered;
  Fault fault = Fault::kRefused;
  Millis pause{};   // How long the receiver wants to be left alone.
  std::string why;  // In our own words, with no secret and no player's name.
};

class Way {
 public:
  virtual ~Way() = default;

  // One step of sending, of a fraction of a second at most. Until it answers, it is called again
  // with the same event.
  virtual std::optional<Receipt> Send(const Record& event, Instant now) = 0;
};

}  // namespace shardwire::owed
