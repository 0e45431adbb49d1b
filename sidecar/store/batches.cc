#include "store/batches.h"

#include <lz4.h>

#include <optional>

#include "store/format.h"

namespace shardwire::store {
namespace {

// The size is covered too, so that damage to it cannot ask for gigabytes.
std::int64_t ChecksumOf(std::string_view packed, const Batch& batch, std::int64_t size) {
  return Checksum(packed, batch.first) ^ batch.count ^ (size << 32);
}

bool Unpack(std::string_view packed, std::int64_t size, std::string& bytes) {
  bytes.resize(size);
  return LZ4_decompress_safe(packed.data(), bytes.data(), static_cast<int>(packed.size()),
                             static_cast<int>(size)) == size;
}

// `sql` selects the last position, the count, the size, the checksum and the records.
absl::StatusOr<bool> Load(Database& database, const char* sql, Position position, Batch& batch) {
  std::optional<bool> sound;
  const auto take = [&](const Row& row) {
    batch.count = row.Integer(1);
    batch.first = row.Integer(0) - batch.count + 1;
    const std::int64_t size = row.Integer(2);
    const std::string_view packed = row.Bytes(4);
    sound = row.Integer(3) == ChecksumOf(packed, batch, size) && Unpack(packed, size, batch.bytes);
  };
  SW_TRY(database.Query(sql, take, position));
  if (sound.value_or(true)) return sound.has_value();
  return database.Damaged(
      Cat("events ", batch.first, " to ", batch.last(), " fail their checksum"));
}

}  // namespace

PackedBatch BatchPacker::Pack(const Batch& batch) {
  const int size = static_cast<int>(batch.bytes.size());
  const int room = LZ4_compressBound(size);
  if (std::ssize(buffer_) < room) buffer_.resize(room);
  const std::string_view packed(
      buffer_.data(), LZ4_compress_default(batch.bytes.data(), buffer_.data(), size, room));
  return {size, ChecksumOf(packed, batch, size), Blob{packed}};
}

absl::Status TooOld() {
  return absl::OutOfRangeError("the cursor is older than the events that are kept");
}

absl::StatusOr<bool> ReadBatchAfter(Database& database, Position position, Batch& batch) {
  constexpr const char* kSql =
      "SELECT last, count, size, checksum, records FROM batches WHERE last > ? ORDER BY last LIMIT "
      "1";
  SW_ASSIGN(const bool found, Load(database, kSql, position, batch));
  if (found && batch.first <= position + 1) return true;
  SW_ASSIGN(const Position trimmed, GetPosition(database, kTrimmed));
  if (position < trimmed) return TooOld();
  if (found) return database.Damaged(Cat("event ", position + 1, " is missing"));
  return false;
}

absl::StatusOr<bool> ReadKept(Database& database, Position position, Batch& batch) {
  return Load(database, "SELECT position, 1, size, checksum, record FROM kept WHERE position = ?",
              position, batch);
}

}  // namespace shardwire::store
