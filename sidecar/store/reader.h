#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "base/instant.h"
#include "event/batch.h"
#include "store/format.h"

namespace shardwire::store {

// One thread's view of the journal. It sees only what is committed, and never blocks the writer.
// A place that retention has passed gives absl::OutOfRangeError.
class Reader {
 public:
  static absl::StatusOr<Reader> Open(const std::string& data_dir);
  // A backup.
  static absl::StatusOr<Reader> OpenFile(const std::string& path);

  // Within `read`, neither commits nor retention show.
  absl::Status AtOneMoment(absl::FunctionRef<void()> read);

  // A reader leaves an older format as it is.
  absl::StatusOr<std::int64_t> format();

  // The places just before the oldest event that is kept, and just after the newest.
  absl::StatusOr<Position> Start();
  absl::StatusOr<Position> End();

  // The last event that format 1 wrote; 0 where it wrote none.
  absl::StatusOr<Position> UpgradedAt();

  // Loads the batch that holds the event after `position`. Returns false at the journal's end.
  absl::StatusOr<bool> ReadBatchAfter(Position position, Batch& batch);

  // Visits the events after `position` until `visit` returns false or the journal ends.
  absl::Status Scan(Position position, absl::FunctionRef<bool(const Record&)> visit);

  // One event, which retention may have set aside. Returns false where it is gone. Neighbours are
  // quick to read in turn.
  absl::StatusOr<bool> ReadOne(Position position, absl::FunctionRef<void(const Record&)> take);

  // Hands over the checkpoint's chunks. Returns the last event that it covers; 0 where there is
  // none. Where some chunks are damaged it fails, but still hands over the others.
  absl::StatusOr<Position> ReadCheckpoint(absl::FunctionRef<absl::Status(std::string_view)> take);

  // The events that retention has set aside, oldest first.
  absl::Status ScanKept(absl::FunctionRef<void(const Record&)> visit);
  // Every event that can be read, those set aside first, going on past damage. It reads the whole
  // file, and names each fault and each loss.
  void Salvage(absl::FunctionRef<bool(const Record&)> visit,
               absl::FunctionRef<void(const absl::Status&)> on_fault);
  // The same, with the notes and copies too, and no word of faults.
  void SalvageRecords(absl::FunctionRef<void(const Record&)> visit);
  // Fails unless all of them are sound.
  absl::StatusOr<OutputCursors> Cursors();
  absl::Status ReadSubscribers(SubscriberRecords& records) {
    return store::ReadSubscribers(*database_, records);
  }
  // SQLite's own check of its pages. It reads the whole file.
  absl::Status CheckStructure();
  // A copy as of one moment, into an empty file.
  absl::Status CopyTo(const std::string& path);
  // An erasure may have changed what ReadOne remembers.
  void DropCache() { recent_ = {}; }

  // Absent past the journal's end.
  absl::StatusOr<std::optional<Instant>> StoredAt(Position position);
  absl::StatusOr<Cursor> CursorAt(Position position);
  // Refuses a cursor that this journal did not issue, or whose next event it no longer holds.
  absl::StatusOr<Position> Resolve(std::string_view cursor);

 private:
  explicit Reader(std::unique_ptr<Database> database) : database_(std::move(database)) {}

  std::unique_ptr<Database> database_;
  std::array<Batch, 4> recent_;  // The latest first.
  Position witnessed_ = 0;
};

}  // namespace shardwire::store
