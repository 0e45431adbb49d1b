#include "store/reader.h"

#include <algorithm>

#include "store/format.h"

namespace shardwire::store {
namespace {

absl::Status TooOld() {
  return absl::OutOfRangeError("the cursor is older than the events that are kept");
}

}  // namespace

absl::StatusOr<Reader> Reader::Open(const std::string& data_dir) {
  SW_ASSIGN(auto database, OpenForReading(data_dir));
  return Reader(std::move(database));
}

absl::Status Reader::AtOneMoment(absl::FunctionRef<void()> read) {
  return database_->Transaction([read] {
    read();
    return absl::OkStatus();
  });
}

absl::StatusOr<Position> Reader::Start() { return GetPosition(*database_, kTrimmed); }

absl::StatusOr<Position> Reader::End() {
  SW_ASSIGN(const Position last, database_->Integer("SELECT max(last) FROM batches"));
  return last != 0 ? last : Start();
}

absl::StatusOr<bool> Reader::ReadBatchAfter(Position position, Batch& batch) {
  std::optional<std::int64_t> checksum;
  SW_TRY(database_->Query(
      "SELECT last, count, checksum, records FROM batches WHERE last > ? ORDER BY last LIMIT 1",
      [&](const Row& row) {
        batch.count = row.Integer(1);
        batch.first = row.Integer(0) - batch.count + 1;
        checksum = row.Integer(2);
        batch.bytes = row.Bytes(3);
      },
      position));
  if (!checksum) {
    SW_ASSIGN(const Position start, Start());
    if (position < start) return TooOld();
    return false;
  }
  if (batch.first > position + 1) return WhyMissing(position);
  if (*checksum != Checksum(batch)) {
    return database_->Damaged(
        Cat("events ", batch.first, " to ", batch.last(), " fail their checksum"));
  }
  return true;
}

absl::Status Reader::WhyMissing(Position position) {
  SW_ASSIGN(const Position start, Start());
  return position < start ? TooOld()
                          : database_->Damaged(Cat("event ", position + 1, " is missing"));
}

absl::Status Reader::Scan(Position position, absl::FunctionRef<bool(const Record&)> visit) {
  for (Batch batch;; position = batch.last()) {
    SW_ASSIGN(const bool found, ReadBatchAfter(position, batch));
    if (!found || !batch.ForEach(position, visit)) return absl::OkStatus();
  }
}

absl::StatusOr<Cursor> Reader::CursorAt(Position position) {
  SW_ASSIGN(const std::int64_t epoch,
            database_->Integer(
                "SELECT epoch FROM epochs WHERE first <= ? ORDER BY first DESC LIMIT 1", position));
  return Cursor{static_cast<Epoch>(epoch), position};
}

absl::StatusOr<Position> Reader::Resolve(std::string_view cursor) {
  if (const std::optional<Cursor> given = Cursor::Parse(cursor)) {
    SW_ASSIGN(const Position start, Start());
    if (given->position < start) return TooOld();
    SW_ASSIGN(const Position end, End());
    SW_ASSIGN(const Cursor issued, CursorAt(std::min(given->position, end)));
    if (issued == *given) return issued.position;
  }
  return absl::OutOfRangeError("this journal never issued that cursor");
}

}  // namespace shardwire::store
