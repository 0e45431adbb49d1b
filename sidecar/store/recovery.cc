#include "store/recovery.h"

#include <array>
#include <filesystem>
#include <fstream>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "os/clock.h"
#include "os/secret.h"
#include "store/journal.h"
#include "store/reader.h"
#include "store/replacement.h"

namespace shardwire::store {
namespace {

namespace fs = std::filesystem;

// Copies what can be read of one journal into an empty one.
class Salvager {
 public:
  Salvager(Database& from, Database& to) : from_(from), to_(to) {}

  absl::Status Copy() {
    const bool sealed = FormatOf(from_).value_or(0) != 1;
    std::map<std::string, Position, std::less<>> positions;
    const auto take = [&](const Row& row) { positions.emplace(row.Bytes(0), row.Integer(1)); };
    from_
        .Query(sealed ? "SELECT name, position FROM positions WHERE seal = seal(name, position)"
                      : "SELECT name, position FROM positions",
               take)
        .IgnoreError();
    SW_TRY(SetPosition(to_, kJournalId, positions[Cat(kJournalId)]));
    if (const auto trimmed = positions.find(kTrimmed); trimmed != positions.end())
      last_ = trimmed->second;
    SW_TRY(CopyEvents(sealed && CheckSeals(from_).ok()));
    SW_TRY(CopyCheckpoint());
    // The sound ones are carried over, as in a restore.
    if (SubscriberRecords sound; !ReadSubscribers(from_, sound).ok())
      losses_.push_back(Cat("any subscription beyond the ", sound.size(), " that can be read"));
    if (!sealed)
      SW_TRY(to_.Run("INSERT INTO cursors VALUES ('kafka', ?1, x'', seal('kafka', ?1, x''))",
                     positions["kafka"]));
    return CopySmallTables(sealed);
  }

  std::string Summary(Position witnessed) {
    if (witnessed > last_) losses_.push_back(Cat("events ", last_ + 1, " to ", witnessed));
    constexpr std::size_t kNamed = 10;
    if (const std::size_t count = losses_.size(); count > kNamed) {
      losses_.resize(kNamed);
      losses_.push_back(Cat(count - kNamed, " more"));
    }
    return Cat("kept ", events_, " events, and lost ",
               losses_.empty() ? "none" : absl::StrJoin(losses_, ", "));
  }

 private:
  absl::Status CopyEvents(bool start_is_known) {
    absl::Status written;
    absl::Status fault;
    const auto keep = [&](const Batch& batch) {
      ++events_;
      return (written = writer_.Keep(to_, batch)).ok();
    };
    SalvageBatches(from_, Shelf::kKept, keep, fault);
    if (!fault.ok()) losses_.emplace_back("the latest events of some houses, vendors or alerts");
    SW_TRY(written);
    SW_TRY(SetPosition(to_, kTrimmed, last_));
    const auto append = [&](const Batch& batch) {
      if (bytes_ == 0 && (batch.first <= last_ || (last_ == 0 && !start_is_known))) {
        if (batch.first > last_ + 1) losses_.push_back(Cat("any events before ", batch.first));
        written = SetPosition(to_, kTrimmed, last_ = batch.first - 1);
      }
      stored_at_ = batch.stored_at;
      written.Update(FillThrough(batch.first - 1));
      written.Update(Append(batch));
      batch.ForEach(
          0, [this](const Record& record) { return (events_ += record.is_event() ? 1 : 0) >= 0; });
      return written.ok();
    };
    SalvageBatches(from_, Shelf::kBatches, append, fault);
    if (bytes_ == 0 && !fault.ok()) losses_.emplace_back("every event of the journal");
    return written;
  }

  absl::Status FillThrough(Position last) {
    constexpr std::int64_t kNotesPerBatch = 10'000;
    if (last > last_) losses_.push_back(Cat("events ", last_ + 1, " to ", last));
    while (last > last_) {
      Batch notes{.first = last_ + 1};
      while (notes.last() < last && notes.count < kNotesPerBatch)
        notes.Append({.origin = Origin::kNote}, "");
      SW_TRY(Append(notes));
    }
    return absl::OkStatus();
  }

  absl::Status Append(const Batch& batch) {
    last_ = batch.last();
    return writer_.Insert(to_, batch, stored_at_, bytes_ += std::ssize(batch.bytes));
  }

  absl::Status CopyCheckpoint() {
    std::vector<std::string> chunks;
    const auto take = [&chunks](std::string_view chunk) {
      chunks.emplace_back(chunk);
      return absl::OkStatus();
    };
    absl::StatusOr<Reader> reader = Reader::OpenFile(from_.path());
    const absl::StatusOr<Position> position =
        reader.ok() ? reader->ReadCheckpoint(take) : reader.status();
    SW_ASSIGN(const Position trimmed, GetPosition(to_, kTrimmed));
    if (!position.ok() || *position < trimmed) {
      losses_.emplace_back("the checkpoint, so the state is built again from the events");
      return absl::OkStatus();
    }
    SW_TRY(FillThrough(*position));
    std::int64_t number = 0;
    for (const std::string& chunk : chunks) {
      SW_TRY(to_.Run("INSERT INTO chunks VALUES (?, ?, ?, ?)", *position, number,
                     Checksum(chunk, number), Blob{chunk}));
      ++number;
    }
    SW_TRY(SetPosition(to_, kChunkCount, number));
    return SetPosition(to_, kCheckpoint, *position);
  }

  // A row that is lost costs a repeat in Kafka, a 410, or a gap on the link.
  absl::Status CopySmallTables(bool sealed) {
    absl::Status written;
    const auto epoch = [&](const Row& row) {
      written.Update(to_.Run("INSERT OR IGNORE INTO epochs VALUES (?1, ?2, seal(?1, ?2))",
                             row.Integer(0), row.Integer(1)));
    };
    from_
        .Query(sealed ? "SELECT first, epoch FROM epochs WHERE seal = seal(first, epoch)"
                      : "SELECT first, epoch FROM epochs",
               epoch)
        .IgnoreError();
    const auto mark = [&](const Row& row) {
      written.Update(to_.Run(
          "INSERT OR IGNORE INTO marks VALUES (?1, ?2, ?3, ?4, ?5, seal(?1, ?2, ?3, ?4, ?5))",
          row.Bytes(0), row.Bytes(1), row.Integer(2), row.Integer(3), Blob{row.Bytes(4)}));
    };
    from_
        .Query(sealed ? "SELECT shard, boot_id, seq, recency, runs FROM marks WHERE seal = "
                        "seal(shard, boot_id, seq, recency, runs)"
                      : "SELECT shard, boot_id, seq, recency, x'' FROM marks",
               mark)
        .IgnoreError();
    const auto cursor = [&](const Row& row) {
      written.Update(to_.Run("INSERT OR IGNORE INTO cursors VALUES (?1, ?2, ?3, seal(?1, ?2, ?3))",
                             row.Bytes(0), row.Integer(1), Blob{row.Bytes(2)}));
    };
    from_
        .Query(
            "SELECT output, position, memo FROM cursors WHERE seal = seal(output, position, memo)",
            cursor)
        .IgnoreError();
    return written;
  }

  Database& from_;
  Database& to_;
  BatchWriter writer_;
  Position last_ = 0;
  Instant stored_at_ = Now();
  std::int64_t bytes_ = 0;
  std::int64_t events_ = 0;
  std::vector<std::string> losses_;
};

// SQLite reads nothing where the start of its header is wrong, and only the size of a page varies
// in ours. Returns the path of the journal, or of a copy that has been put right.
std::string WithSoundHeader(const std::string& journal, const std::string& staging) {
  using namespace std::string_literals;
  constexpr std::size_t kPageSizeAt = 16;
  constexpr char kSmallPages = 0x10, kLargePages = 0x20;
  std::string header = "SQLite format 3\0?\0\2\2\0\x40\x20\x20"s;
  std::string start(4096 + 1, '\0');
  std::ifstream(journal, std::ios::binary).read(start.data(), std::ssize(start));
  char& size = header[kPageSizeAt] = start[kPageSizeAt];
  // After 4 KiB comes the second small page, or the empty middle of a large one.
  if (size != kSmallPages && size != kLargePages)
    size = start.back() != 0 ? kSmallPages : kLargePages;
  if (start.starts_with(header)) return journal;
  std::string copy = (fs::path(staging) / "mended.db").string();
  fs::copy_file(journal, copy);
  if (fs::exists(journal + "-wal")) fs::copy_file(journal + "-wal", copy + "-wal");
  std::fstream(copy, std::ios::binary | std::ios::in | std::ios::out) << header;
  return copy;
}

absl::StatusOr<std::string> SalvageInto(const std::string& staging, const std::string& old,
                                        Position witnessed) {
  const auto from = Database::Open(old, Database::Access::kRead);
  if (!from.ok()) return from.status();
  // Without this SQLite reads nothing at all from a file that has been cut short.
  (*from)->Script("PRAGMA writable_schema = ON").IgnoreError();
  SW_ASSIGN(const auto to, OpenForWriting(staging));
  Salvager salvager(**from, *to);
  SW_TRY(to->Transaction([&salvager] { return salvager.Copy(); }));
  return salvager.Summary(witnessed);
}

// `fill` makes the new journal in the folder that it is given, and says what has happened.
using Fill = absl::FunctionRef<absl::StatusOr<std::string>(const std::string& staging,
                                                           const std::string& old)>;

absl::Status Stage(const std::string& data_dir, Fill fill, Amend amend) try {
  const std::string staging = StagingPath(data_dir);
  fs::remove_all(staging);
  fs::create_directory(staging, data_dir);
  const std::string old =
      fs::exists(JournalPath(data_dir)) ? WithSoundHeader(JournalPath(data_dir), staging) : "";
  SW_ASSIGN(const std::string happened, fill(staging, old));
  SW_TRY(Journal::Open(staging, RandomNumber(), happened).status());
  SW_TRY(amend(staging, old));
  if (fs::exists(JournalPath(staging) + "-wal"))
    return Failure("cannot finish ", JournalPath(staging), "; is the disk full?");
  return absl::OkStatus();
} catch (const fs::filesystem_error& error) {
  return Failure(error.path1().string(), ": ", error.code().message());
}

absl::Status Replace(const std::string& data_dir, const std::string& set_aside, Fill fill,
                     Amend amend) {
  if (absl::Status earlier = FinishReplacement(data_dir); !absl::IsFailedPrecondition(earlier))
    SW_TRY(earlier);
  absl::Status staged = Stage(data_dir, fill, amend);
  if (staged.ok()) return ReplaceWithStaged(data_dir, set_aside);
  std::error_code error;
  fs::remove_all(StagingPath(data_dir), error);
  return staged;
}

}  // namespace

absl::StatusOr<Repaired> Repair(const std::string& data_dir, Amend amend) {
  const std::string name = "damaged-" + absl::StrReplaceAll(FormatInstant(Now()), {{":", ""}});
  Repaired repaired{.set_aside = (fs::path(data_dir) / name).string()};
  const auto salvage = [&](const std::string& staging,
                           const std::string& old) -> absl::StatusOr<std::string> {
    SW_ASSIGN(repaired.summary, SalvageInto(staging, old, ReadWitness(data_dir)));
    return "a repair of the journal " + repaired.summary;
  };
  SW_TRY(Replace(data_dir, name, salvage, amend));
  return repaired;
}

absl::Status Restore(const std::string& data_dir, const std::string& backup, Amend amend) {
  const auto copy = [&](const std::string& staging,
                        const std::string& /*old*/) -> absl::StatusOr<std::string> {
    SW_ASSIGN(Reader reader, Reader::OpenFile(backup));
    SW_TRY(WritePrivateFile(JournalPath(staging), ""));
    SW_TRY(reader.CopyTo(JournalPath(staging)));
    return "the journal was restored from a backup, and lacks what was acked after that";
  };
  return Replace(data_dir, "", copy, amend);
}

}  // namespace shardwire::store
