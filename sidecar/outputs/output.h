#pragma once

#include "absl/status/statusor.h"
#include "base/instant.h"

namespace shardwire::outputs {

// One way out of the journal. It is made with a Feed, and only its follower's thread calls it.
class Output {
 public:
  enum class Progress {
    kWell,
    kOnTrial,  // Nothing has failed in this round, but nothing shows yet that the trouble is over.
  };

  virtual ~Output() = default;

  // One bounded round: takes events from the feed, and confirms those that have arrived. After a
  // failure it is called again in a second, unless the failure IsFatal. With `stopping` it starts
  // nothing slow.
  virtual absl::StatusOr<Progress> Deliver(bool stopping) = 0;
  // When it wants its next round, on the uptime clock. It gets one each second in any case.
  virtual Millis NextRoundAt() const { return Millis::max(); }
};

}  // namespace shardwire::outputs
