#include "store/batches.h"

#include <optional>

#include "store/format.h"

namespace shardwire::store {
namespace {

// `sql` selects the last position, the count, the checksum and the records.
absl::StatusOr<bool> Load(Database& database, const char* sql, Position position, Batch& batch) {
  std::optional<std::int64_t> checksum;
  const auto take = [&](const Row& row) {
    batch.count = row.Integer(1);
    batch.first = row.Integer(0) - batch.count + 1;
    checksum = row.Integer(2);
    batch.bytes = row.Bytes(3);
  };
  SW_TRY(database.Query(sql, take, position));
  if (!checksum || *checksum == Checksum(batch)) return checksum.has_value();
  return database.Damaged(
      Cat("events ", batch.first, " to ", batch.last(), " fail their checksum"));
}

}  // namespace

absl::Status TooOld() {
  return absl::OutOfRangeError("the cursor is older than the events that are kept");
}

absl::StatusOr<bool> ReadBatchAfter(Database& database, Position position, Batch& batch) {
  constexpr const char* kSql =
      "SELECT last, count, checksum, records FROM batches WHERE last > ? ORDER BY last LIMIT 1";
  SW_ASSIGN(const bool found, Load(database, kSql, position, batch));
  if (found && batch.first <= position + 1) return true;
  SW_ASSIGN(const Position trimmed, GetPosition(database, kTrimmed));
  if (position < trimmed) return TooOld();
  if (found) return database.Damaged(Cat("event ", position + 1, " is missing"));
  return false;
}

absl::StatusOr<bool> ReadKept(Database& database, Position position, Batch& batch) {
  return Load(database, "SELECT position, 1, checksum, record FROM kept WHERE position = ?",
              position, batch);
}

}  // namespace shardwire::store
