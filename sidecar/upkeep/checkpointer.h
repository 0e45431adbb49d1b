// Saves the state now and then, in small steps, and restores it at start-up.
#pragma once

#include <memory>
#include <optional>

#include "config/settings.h"
#include "store/journal.h"
#include "store/reader.h"
#include "watch/checkpoint.h"

namespace shardwire::upkeep {

// What restoring had to read, which says how soon the next checkpoint is due.
struct RestoredSizes {
  std::uint64_t checkpoint = 0;
  std::uint64_t tail = 0;
};

// Loads the checkpoint into an empty state, and folds in the events after it.
absl::StatusOr<RestoredSizes> RestoreState(store::Reader& reader, watch::State& state);

class Checkpointer {
 public:
  Checkpointer(store::Journal& journal, watch::State& state,
               const config::Settings::Journal& limits, RestoredSizes restored);

  // Only where every event is committed. Returns whether there is more to do.
  absl::StatusOr<bool> Step(Millis uptime);

  // Brings on one that covers the event at `position`.
  void Cover(Position position) { wanted_ = position; }

 private:
  bool IsDue(Millis uptime);

  store::Journal& journal_;
  watch::State& state_;
  config::Settings::Journal limits_;
  std::int64_t tail_start_;  // In the journal's running total of bytes.
  std::uint64_t size_;
  Position wanted_ = 0;
  std::optional<Millis> tail_since_;
  std::unique_ptr<watch::CheckpointWriter> writer_;
  store::CheckpointChunk chunk_;
  bool chunk_unwritten_ = false;
};

}  // namespace shardwire::upkeep
