// Sends the latest event of everything in the compacted topics to Kafka again.
//
// The copies go through the journal, so one can never overtake a newer event of the same key.

#pragma once

#include <cstdint>
#include <vector>

#include "event/event_log.h"
#include "outputs/kafka/live_key.h"
#include "store/reader.h"
#include "watch/queries.h"

namespace shardwire::upkeep {

class Republisher {
 public:
  Republisher(store::Reader& reader, watch::State& state, EventLog& log)
      : reader_(reader), state_(state), log_(log) {}

  // Those of `in_kafka` that are stale get a tombstone first.
  void Start(std::vector<kafka::LiveKey> in_kafka = {});
  // Appends a bounded number of records, only where every event is committed. Returns whether it
  // did.
  absl::StatusOr<bool> Step(Position delivered);

  bool IsDone(Position delivered) const {
    return next_ > through_ && in_kafka_.empty() && delivered >= last_copy_;
  }
  std::int64_t copies() const { return copies_; }
  std::int64_t pruned() const { return pruned_; }

 private:
  void Prune(const kafka::LiveKey& found);

  store::Reader& reader_;
  watch::State& state_;
  EventLog& log_;
  std::vector<kafka::LiveKey> in_kafka_;
  Position next_ = 1;
  Position through_ = 0;
  Position last_copy_ = 0;
  std::int64_t copies_ = 0;
  std::int64_t pruned_ = 0;
};

}  // namespace shardwire::upkeep
