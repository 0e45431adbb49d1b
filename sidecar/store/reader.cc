#include "store/reader.h"

#include <algorithm>
#include <filesystem>

#include "store/batches.h"
#include "store/format.h"
#include "store/format_1.h"

namespace shardwire::store {

absl::StatusOr<Reader> Reader::Open(const std::string& data_dir) {
  if (std::error_code error; !std::filesystem::exists(JournalPath(data_dir), error) && !error) {
    if (std::filesystem::exists(StagingPath(data_dir), error))
      return Failure("a restore or a repair in ", data_dir,
                     " was cut short; start the sidecar to finish it");
    return Failure(data_dir, " holds no journal; name the sidecar's folder with --data-dir");
  }
  // Before any look at the journal, so that a running sidecar cannot make it the newer one.
  const Position witnessed = ReadWitness(data_dir);
  SW_ASSIGN(Reader reader, OpenFile(JournalPath(data_dir)));
  reader.witnessed_ = witnessed;
  return reader;
}

absl::StatusOr<Reader> Reader::OpenFile(const std::string& path) {
  SW_ASSIGN(auto database, OpenForReading(path));
  return Reader(std::move(database));
}

absl::Status Reader::CopyTo(const std::string& path) {
  absl::Status copied = database_->Run("VACUUM INTO ?", path);
  if (copied.ok() || absl::IsDataLoss(copied)) return copied;
  // The message names the journal, which was only read.
  return Failure(copied.message().substr(copied.message().rfind(": ") + 2));
}

absl::Status Reader::ScanKept(absl::FunctionRef<void(const Record&)> visit) {
  for (Batch batch{.count = 0};;) {
    SW_ASSIGN(const bool found, ReadKeptAfter(*database_, batch.last(), batch));
    if (!found) return absl::OkStatus();
    batch.ForEach(0, [visit](const Record& record) {
      visit(record);
      return true;
    });
  }
}

absl::Status Reader::AtOneMoment(absl::FunctionRef<void()> read) {
  return database_->Transaction([read] {
    read();
    return absl::OkStatus();
  });
}

absl::StatusOr<std::int64_t> Reader::format() { return FormatOf(*database_); }

absl::StatusOr<Position> Reader::Start() { return GetPosition(*database_, kTrimmed); }

absl::StatusOr<Position> Reader::UpgradedAt() { return GetPosition(*database_, kUpgraded); }

absl::StatusOr<OutputCursors> Reader::Cursors() {
  SW_ASSIGN(const std::int64_t broken,
            database_->Integer(
                "SELECT count(*) FROM cursors WHERE seal IS NOT seal(output, position, memo)"));
  std::string verdict;
  SW_TRY(database_->Query("PRAGMA integrity_check(cursors)",
                          [&](const Row& row) { verdict = row.Bytes(0); }));
  if (broken > 0 || verdict != "ok") return database_->Damaged("a cursor cannot be read");
  return ReadCursors(*database_);
}

absl::StatusOr<Position> Reader::End() {
  SW_ASSIGN(const Position last, database_->Integer("SELECT max(last) FROM batches"));
  return last != 0 ? last : Start();
}

absl::StatusOr<bool> Reader::ReadBatchAfter(Position position, Batch& batch) {
  return store::ReadBatchAfter(*database_, position, batch);
}

absl::StatusOr<bool> Reader::ReadOne(Position position,
                                     absl::FunctionRef<void(const Record&)> take) {
  auto batch =
      std::ranges::find_if(recent_, [position](const Batch& one) { return one.Holds(position); });
  if (batch == recent_.end()) {
    batch = recent_.end() - 1;
    SW_ASSIGN(const Position start, Start());
    absl::StatusOr<bool> found = position > start ? ReadBatchAfter(position - 1, *batch) : TooOld();
    if (absl::IsOutOfRange(found.status())) found = ReadKeptAfter(*database_, position - 1, *batch);
    if (!found.value_or(false) || !batch->Holds(position)) {
      *batch = {};
      return found.ok() ? false : found;
    }
  }
  std::rotate(recent_.begin(), batch, batch + 1);
  recent_.front().ForEach(position - 1, [take](const Record& record) {
    take(record);
    return false;
  });
  return true;
}

absl::StatusOr<Position> Reader::ReadCheckpoint(
    absl::FunctionRef<absl::Status(std::string_view)> take) {
  SW_ASSIGN(const Position position, GetPosition(*database_, kCheckpoint));
  SW_ASSIGN(const std::int64_t count, GetPosition(*database_, kChunkCount));
  SW_ASSIGN(const std::int64_t version, format());
  const auto take_as_current = [&](std::string_view chunk) {
    if (version != 1) return take(chunk);
    const absl::StatusOr<std::string> converted = format_1::ConvertChunk(chunk);
    return converted.ok() ? take(*converted) : converted.status();
  };
  std::int64_t number = 0;
  bool sound = true;
  SW_TRY(database_->Query(
      "SELECT checksum, bytes, number FROM chunks WHERE position = ? ORDER BY number",
      [&](const Row& row) {
        const bool taken = row.Integer(0) == Checksum(row.Bytes(1), row.Integer(2)) &&
                           take_as_current(row.Bytes(1)).ok();
        sound = sound && taken && row.Integer(2) == number++;
      },
      position));
  if (!sound || number != count) return database_->Damaged("its checkpoint cannot be read");
  return position;
}

absl::Status Reader::Scan(Position position, absl::FunctionRef<bool(const Record&)> visit) {
  for (Batch batch;; position = batch.last()) {
    SW_ASSIGN(const bool found, ReadBatchAfter(position, batch));
    if (!found || !batch.ForEach(position, visit)) return absl::OkStatus();
  }
}

void Reader::Salvage(absl::FunctionRef<bool(const Record&)> visit,
                     absl::FunctionRef<void(const absl::Status&)> on_fault) {
  const auto visit_events = [visit](const Batch& batch) {
    return batch.ForEach(
        0, [visit](const Record& record) { return !record.is_event() || visit(record); });
  };
  Position reached = Start().value_or(0);
  const auto expect_next = [&](Position next, const char* fate) {
    if (next > reached + 1)
      on_fault(database_->Damaged(Cat("events ", reached + 1, " to ", next - 1, fate)));
  };
  const auto visit_in_order = [&](const Batch& batch) {
    expect_next(batch.first, " cannot be read");
    reached = batch.last();
    return visit_events(batch);
  };
  absl::Status fault = CheckStructure();
  if (SalvageBatches(*database_, Shelf::kKept, visit_events, fault) &&
      SalvageBatches(*database_, Shelf::kBatches, visit_in_order, fault)) {
    const Position delivered = database_->Integer("SELECT max(position) FROM cursors").value_or(0);
    const Position saved = GetPosition(*database_, kCheckpoint).value_or(0);
    expect_next(std::max({witnessed_, delivered, saved}) + 1, " were acked, and are gone");
  }
  if (!fault.ok()) on_fault(fault);
}

void Reader::SalvageRecords(absl::FunctionRef<void(const Record&)> visit) {
  const auto visit_all = [visit](const Batch& batch) {
    return batch.ForEach(0, [visit](const Record& record) {
      visit(record);
      return true;
    });
  };
  absl::Status fault;
  for (const Shelf shelf : {Shelf::kKept, Shelf::kBatches})
    SalvageBatches(*database_, shelf, visit_all, fault);
}

absl::Status Reader::CheckStructure() {
  std::string verdict;
  SW_TRY(database_->Query("PRAGMA integrity_check(1)",
                          [&](const Row& row) { verdict = row.Bytes(0); }));
  // This connection overlooks faults that would stop a sidecar, and no event leads to these tables.
  SW_ASSIGN(const auto strict, Database::Open(database_->path(), Database::Access::kRead));
  SW_TRY(
      strict->Run("SELECT shard, boot_id, seq, recency, first, epoch FROM marks, epochs LIMIT 1"));
  if (verdict != "ok") return database_->Damaged(verdict);
  SW_ASSIGN(const std::int64_t version, format());
  SubscriberRecords unused;
  SW_TRY(ReadSubscribers(unused));
  return version == 1 ? absl::OkStatus() : CheckSeals(*database_);
}

absl::StatusOr<std::optional<Instant>> Reader::StoredAt(Position position) {
  std::optional<Instant> at;
  SW_TRY(database_->Query(
      "SELECT stored_at FROM batches WHERE last >= ? ORDER BY last LIMIT 1",
      [&at](const Row& row) { at = FromUnixMillis(row.Integer(0)); }, position));
  return at;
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
