#include "store/journal.h"

#include <algorithm>
#include <filesystem>

#include "base/limits.h"
#include "base/log.h"
#include "base/tagged.h"
#include "event/note.h"
#include "os/clock.h"
#include "store/format.h"
#include "store/replacement.h"

namespace shardwire::store {
namespace {

constexpr std::int64_t kBytesPerTrim = 2 * kMiB;

absl::Status Vanished(const std::string& data_dir) {
  return absl::AbortedError(
      Cat(JournalPath(data_dir), " was deleted or replaced while in use; start the sidecar again"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Journal>> Journal::Open(const std::string& data_dir, Epoch epoch,
                                                       std::string happened) {
  SW_ASSIGN(auto lock, FolderLock::Take(data_dir));
  SW_TRY(FinishReplacement(data_dir));
  std::unique_ptr<Journal> journal(new Journal(data_dir, std::move(lock), epoch));
  // A commit whose sync failed in an earlier run may be in the system's cache and not on the disk,
  // and no later sync of the log would write it. Emptying the log writes it again.
  SW_TRY(journal->Connect());
  journal->Scrub();
  SW_TRY(journal->Transact([&] { return journal->BeginRun(std::move(happened)); }));
  return journal;
}

absl::Status Journal::BeginRun(std::string happened) {
  SW_TRY(AbandonRenewal(*database_));
  SW_ASSIGN(id_, GetPosition(*database_, kJournalId));
  if (id_ == 0)
    SW_TRY(SetPosition(*database_, kJournalId, static_cast<std::int64_t>(id_ = epoch_)));
  epoch_ = (id_ & kJournalBits) | (epoch_ & ~kJournalBits);
  const auto stored = static_cast<std::int64_t>(epoch_);
  // The place before the first event needs an epoch too, and keeps the first.
  SW_TRY(
      database_->Run("INSERT INTO epochs SELECT 0, ?1, seal(0, ?1) WHERE NOT EXISTS (SELECT 1 FROM "
                     "epochs WHERE first <= ?2)",
                     stored, totals_.trimmed));
  SW_TRY(database_->Run("DELETE FROM epochs WHERE first > ?", totals_.last));
  SW_TRY(
      database_->Run("INSERT INTO epochs VALUES (?1, ?2, seal(?1, ?2))", totals_.last + 1, stored));

  if (totals_.checkpoint > totals_.last) return database_->Damaged("its newest events are gone");
  Position known = ReadWitness(data_dir_);
  for (auto& [output, cursor] : cursors_) {
    known = std::max(known, cursor.position);
    if (cursor.position <= totals_.last) continue;
    cursor.position = totals_.last;
    SW_TRY(Store(output, cursor));
  }
  if (happened.empty() && known > totals_.last) {
    happened = Cat(
        "events ", totals_.last + 1, " to ", known,
        " were acked, and are gone from the journal: it was damaged, or replaced by an older copy");
    log::Error(happened, ". No stored date raises an alert until its shard has sent it again");
  }
  if (happened.empty()) return absl::OkStatus();
  Batch note{.first = totals_.last + 1};
  note.Append({.origin = Origin::kNote}, NoteText(kLossNote, Now(), happened));
  return Insert(note, totals_.stored_at);
}

absl::Status Journal::Connect() {
  const bool was_open = id_ != 0;
  if (std::error_code error;
      was_open && !std::filesystem::exists(JournalPath(data_dir_), error) && !error) {
    return Vanished(data_dir_);
  }
  SW_ASSIGN(auto database, OpenForWriting(data_dir_));
  Totals totals;
  SW_ASSIGN(totals.trimmed, GetPosition(*database, kTrimmed));
  SW_ASSIGN(cursors_, ReadCursors(*database));
  SW_ASSIGN(totals.checkpoint, GetPosition(*database, kCheckpoint));
  SW_ASSIGN(totals.mark_recency, database->Integer("SELECT max(recency) FROM marks"));
  SW_ASSIGN(totals.bytes_trimmed, GetPosition(*database, kBytesTrimmed));
  totals.bytes_through = totals.bytes_trimmed;
  totals.last = totals.trimmed;
  SW_TRY(database->Query("SELECT last, bytes_through FROM batches ORDER BY last DESC LIMIT 1",
                         [&totals](const Row& row) {
                           totals.last = row.Integer(0);
                           totals.bytes_through = row.Integer(1);
                         }));
  // The totals are only as good as the row that they came from.
  Batch newest{.stored_at = Now()};
  if (totals.last != totals.trimmed)
    SW_TRY(ReadBatchAfter(*database, totals.last - 1, newest).status());
  totals.stored_at = newest.stored_at;
  database_ = std::move(database);
  totals_ = totals;
  return absl::OkStatus();
}

absl::Status Journal::Transact(absl::FunctionRef<absl::Status()> body) {
  if (!database_) SW_TRY(Connect());
  const Totals before = totals_;
  absl::Status status = database_->Transaction(body);
  // Writes to a file that has been deleted succeed, and are lost.
  if (database_->HasMoved()) {
    Scrub();  // Where only the log was deleted, this saves what it held.
    status = Vanished(data_dir_);
  }
  if (!status.ok()) {
    totals_ = before;
    database_.reset();
  } else if (std::exchange(witnessed_, totals_.last) != totals_.last) {
    witness_.Write(WitnessText(totals_.last));
  }
  return status;
}

absl::Status Journal::Write(const Commit& commit) {
  SW_TRY(Transact([&]() -> absl::Status {
    if (!commit.batches.empty()) SW_TRY(TakeBackFrom(commit.batches.front().first));
    for (const Batch& batch : commit.batches) SW_TRY(Insert(batch, commit.now));
    for (const std::string& shard : commit.forgotten) {
      SW_TRY(database_->Run("DELETE FROM marks WHERE shard = ?", shard));
    }
    for (const LinkMark& mark : commit.marks) SW_TRY(Insert(mark));
    for (const Position position : commit.released) {
      if (position > totals_.trimmed) continue;
      SW_TRY(database_->Run("DELETE FROM kept WHERE position = ?", position));
    }
    for (const auto& [output, cursor] : commit.cursors) SW_TRY(Store(output, cursor));
    for (const auto& [account, record] : commit.subscribers) {
      // Not REPLACE, which a Renewal's trigger would not see.
      SW_TRY(database_->Run("DELETE FROM subscribers WHERE account = ?", account));
      if (record.empty()) continue;
      SW_TRY(database_->Run("INSERT INTO subscribers VALUES (?1, ?2, seal(?1, ?2))", account,
                            Blob{record}));
    }
    return absl::OkStatus();
  }));
  for (const auto& [output, cursor] : commit.cursors) cursors_[output] = cursor;
  return absl::OkStatus();
}

// A commit whose sync failed may have been kept all the same, and its last batch may have grown
// since. So it is written again.
absl::Status Journal::TakeBackFrom(Position first) {
  if (first > totals_.last) return absl::OkStatus();
  SW_TRY(database_->Run("DELETE FROM batches WHERE last >= ?", first));
  SW_ASSIGN(const std::int64_t bytes,
            database_->Integer("SELECT bytes_through FROM batches WHERE last = ?", first - 1));
  totals_.bytes_through = std::max(bytes, totals_.bytes_trimmed);
  totals_.last = first - 1;
  return absl::OkStatus();
}

absl::Status Journal::Store(const std::string& output, const OutputCursor& cursor) {
  return database_->Run("INSERT OR REPLACE INTO cursors VALUES (?1, ?2, ?3, seal(?1, ?2, ?3))",
                        output, cursor.position, Blob{cursor.memo});
}

const OutputCursor& Journal::CursorOf(std::string_view output) const {
  static const OutputCursor kNone;
  const auto found = cursors_.find(output);
  return found == cursors_.end() ? kNone : found->second;
}

absl::Status Journal::Write(const CheckpointChunk& chunk) {
  return Transact([&]() -> absl::Status {
    if (chunk.number == 0) {  // A crash may have left part of one.
      SW_TRY(database_->Run("DELETE FROM chunks WHERE position != ?", totals_.checkpoint));
    }
    SW_TRY(database_->Run("INSERT OR REPLACE INTO chunks VALUES (?, ?, ?, ?)", chunk.position,
                          chunk.number, Checksum(chunk.bytes, chunk.number), Blob{chunk.bytes}));
    if (!chunk.is_last) return absl::OkStatus();
    totals_.checkpoint = chunk.position;
    SW_TRY(database_->Run("DELETE FROM chunks WHERE position != ?", chunk.position));
    SW_TRY(SetPosition(*database_, kChunkCount, chunk.number + 1));
    return SetPosition(*database_, kCheckpoint, chunk.position);
  });
}

absl::Status Journal::SetAside(const Retention& retention, Position through) {
  const absl::btree_set<Position> none;
  const absl::btree_set<Position>& held = retention.held != nullptr ? *retention.held : none;
  Batch batch;
  for (Position passed = totals_.trimmed;; passed = batch.last()) {
    auto next = held.upper_bound(passed);
    passed =
        std::max(passed, std::min(retention.ask_after, next != held.end() ? *next - 1 : through));
    if (passed >= through) return absl::OkStatus();
    SW_ASSIGN(const bool found, ReadBatchAfter(*database_, passed, batch));
    if (!found) return database_->Damaged("its newest events are gone");
    absl::Status status;
    batch.ForEach(passed, [&](const Record& record) {
      if (next != held.end() && record.position == *next) {
        ++next;
      } else if (record.position <= retention.ask_after || !retention.keeps(record)) {
        return true;
      }
      Batch one{.first = record.position};
      one.Append(record.route(), record.event);
      return (status = writer_.Keep(*database_, one)).ok();
    });
    SW_TRY(status);
  }
}

absl::Status Journal::Insert(const Batch& batch, Instant now) {
  if (batch.first != totals_.last + 1) return database_->Damaged("its newest events are gone");
  totals_.last = batch.last();
  // Copies do not count, or `republish` would push fresh events out.
  totals_.bytes_through += static_cast<std::int64_t>(batch.bytes.size() - batch.copied_bytes);
  return writer_.Insert(*database_, batch, now, totals_.bytes_through);
}

absl::Status Journal::Insert(const LinkMark& mark) {
  SW_TRY(database_->Run(
      "INSERT OR REPLACE INTO marks VALUES (?1, ?2, ?3, ?4, ?5, seal(?1, ?2, ?3, ?4, ?5))",
      mark.shard, mark.boot_id, mark.seq, ++totals_.mark_recency, Blob{tagged::Encode(mark.runs)}));
  if (mark.seq != 0) return absl::OkStatus();  // Only a new boot adds a row.
  return database_->Run(
      "DELETE FROM marks WHERE shard = ?1 AND recency <= "
      "(SELECT recency FROM marks WHERE shard = ?1 ORDER BY recency DESC LIMIT 1 OFFSET ?2)",
      mark.shard, static_cast<std::int64_t>(kBootsKeptPerShard));
}

absl::StatusOr<std::optional<Position>> Journal::TrimStep(const Retention& retention) {
  std::optional<Position> dropped;
  SW_TRY(Transact([&]() -> absl::Status {
    const std::int64_t start = totals_.bytes_trimmed;
    bool going = true;
    SW_TRY(database_->Query(
        "SELECT last, stored_at, bytes_through FROM batches WHERE last <= ? ORDER BY last LIMIT "
        "256",
        [&](const Row& row) {
          // Format 1 went by the machine's clock, so a batch of it can lie in the future.
          const Instant stored_at = FromUnixMillis(row.Integer(1));
          const bool expired = stored_at < retention.now - retention.max_age ||
                               stored_at > retention.now + retention.max_age;
          going = going && (expired || bytes() > retention.max_bytes) &&
                  totals_.bytes_trimmed - start < kBytesPerTrim;
          if (!going) return;
          dropped = row.Integer(0);
          totals_.bytes_trimmed =
              std::clamp(row.Integer(2), totals_.bytes_trimmed, totals_.bytes_through);
        },
        retention.may_drop_through));
    if (!dropped) return absl::OkStatus();
    SW_TRY(SetAside(retention, *dropped));
    totals_.trimmed = *dropped;
    SW_TRY(database_->Run("DELETE FROM batches WHERE last <= ?", *dropped));
    SW_TRY(database_->Run(
        "DELETE FROM epochs WHERE first < (SELECT max(first) FROM epochs WHERE first <= ?)",
        *dropped));
    SW_TRY(SetPosition(*database_, kBytesTrimmed, totals_.bytes_trimmed));
    return SetPosition(*database_, kTrimmed, *dropped);
  }));
  return dropped;
}

absl::Status Journal::RewriteStep(Position& position, Position through, Edit edit) {
  Position reached = position;
  SW_TRY(Transact([&]() -> absl::Status {
    Batch batch;
    for (std::int64_t bytes = 0; bytes < kBytesPerTrim && reached < through;) {
      const bool kept = reached < totals_.trimmed;
      SW_ASSIGN(const bool found,
                (kept ? ReadKeptAfter : ReadBatchAfter)(*database_, reached, batch));
      if (!found && !kept) return database_->Damaged("its newest events are gone");
      reached = found ? batch.last() : totals_.trimmed;
      if (!found) continue;
      Batch edited{.first = batch.first};
      batch.ForEach(0, [&](const Record& record) {
        if (record.position <= through) {
          edit(record, edited);
        } else {
          edited.Append(record.route(), record.event);
        }
        return true;
      });
      bytes += std::ssize(batch.bytes);
      if (edited.bytes == batch.bytes) continue;
      SW_TRY(kept ? writer_.Keep(*database_, edited) : writer_.Replace(*database_, edited));
    }
    return absl::OkStatus();
  }));
  position = reached;
  return absl::OkStatus();
}

absl::Status Journal::RenewStep(Renewal& renewal) {
  absl::Status status = Transact([&] { return renewal.Step(*database_); });
  // On a full disk, events need the room that the copy took.
  if (!status.ok()) Transact([this] { return AbandonRenewal(*database_); }).IgnoreError();
  return status;
}

absl::StatusOr<std::vector<Position>> Journal::ReadKeptPositions() {
  std::vector<Position> positions;
  SW_TRY(Transact([&] {
    return database_->Query("SELECT position FROM kept",
                            [&positions](const Row& row) { positions.push_back(row.Integer(0)); });
  }));
  return positions;
}

bool Journal::Scrub() { return database_ && database_->EmptyLog(); }

absl::StatusOr<std::vector<LinkMark>> Journal::ReadMarks() {
  std::vector<LinkMark> marks;
  SW_TRY(Transact([&] {
    return database_->Query(
        "SELECT shard, boot_id, seq, runs FROM marks ORDER BY recency", [&marks](const Row& row) {
          marks.push_back({std::string(row.Bytes(0)), std::string(row.Bytes(1)), row.Integer(2),
                           tagged::Decode<std::vector<LinkMark::Run>>(row.Bytes(3))});
        });
  }));
  return marks;
}

}  // namespace shardwire::store
