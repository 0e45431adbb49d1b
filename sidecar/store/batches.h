// Loads stored events, and never hands out bytes that fail their checksum.
#pragma once

#include "event/batch.h"
#include "store/database.h"

namespace shardwire::store {

absl::Status TooOld();

// The batch that holds the event after `position`. Returns false at the journal's end, and TooOld
// where retention has passed.
absl::StatusOr<bool> ReadBatchAfter(Database& database, Position position, Batch& batch);

// An event that retention set aside, as a batch of one. Returns false where there is none.
absl::StatusOr<bool> ReadKept(Database& database, Position position, Batch& batch);

}  // namespace shardwire::store
