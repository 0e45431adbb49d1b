// Events to their stored bytes and back. It never hands out bytes that fail their checksum.
#pragma once

#include "event/batch.h"
#include "store/database.h"

namespace shardwire::store {

struct PackedBatch {
  std::int64_t size = 0;  // Before packing.
  std::int64_t checksum = 0;
  Blob records;
};

// Compresses, which takes less CPU than writing the bytes that it saves.
class BatchPacker {
 public:
  // The result lives until the next call.
  PackedBatch Pack(const Batch& batch);

 private:
  std::string buffer_;
};

absl::Status TooOld();

// The batch that holds the event after `position`. Returns false at the journal's end, and TooOld
// where retention has passed.
absl::StatusOr<bool> ReadBatchAfter(Database& database, Position position, Batch& batch);

// An event that retention set aside, as a batch of one. Returns false where there is none.
absl::StatusOr<bool> ReadKept(Database& database, Position position, Batch& batch);

}  // namespace shardwire::store
