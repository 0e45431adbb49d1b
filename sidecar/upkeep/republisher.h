// Sends the live events of compacted topics to Kafka again, and tombstones for its stale keys.
//
// Both go through the journal, so neither can overtake a newer event of the same key.

#pragma once

#include <cstdint>

#include "event/event_log.h"
#include "outputs/errand.h"
#include "store/reader.h"
#include "watch/queries.h"

namespace shardwire::upkeep {

class Republisher {
 public:
  Republisher(store::Reader& reader, watch::State& state, EventLog& log)
      : reader_(reader), state_(state), log_(log) {}

  void Start(outputs::Errand errand);
  // Appends a bounded number of records, only where every event is committed. Returns whether there
  // may be more to do at once.
  absl::StatusOr<bool> Step(Position delivered);

  bool has_appended_all() const { return next_ > through_ && errand_.found.empty(); }
  bool IsDone(Position delivered) const { return has_appended_all() && delivered >= last_copy_; }
  std::int64_t copies() const { return copies_; }
  std::int64_t pruned() const { return pruned_; }

 private:
  absl::Status Prune(const outputs::Errand::Key& found);

  store::Reader& reader_;
  watch::State& state_;
  EventLog& log_;
  outputs::Errand errand_;
  Position next_ = 1;
  Position through_ = 0;
  Position last_copy_ = 0;
  std::int64_t copies_ = 0;
  std::int64_t pruned_ = 0;
};

}  // namespace shardwire::upkeep
