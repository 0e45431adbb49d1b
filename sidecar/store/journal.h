// The journal's one writer.
//
// - A commit is whole or absent, and synced before Write returns.
// - Positions have no holes: the batches run from just past `trimmed` to the last event.
// - Events that are gone are never passed over in silence: a note in the journal names the loss.
// - After a failure the connection is dropped, and the same commit may be given again.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/status/statusor.h"
#include "base/instant.h"
#include "event/batch.h"
#include "os/file.h"
#include "os/folder_lock.h"
#include "store/batches.h"
#include "store/database.h"
#include "store/format.h"
#include "store/renewal.h"

namespace shardwire::store {

struct Commit {
  std::span<const Batch> batches;
  std::span<const LinkMark> marks;
  OutputCursors cursors;  // Those that have moved.
  Instant now;
  std::span<const Position> released;      // Events that the state no longer points at.
  std::span<const std::string> forgotten;  // Shards whose marks go, before the new ones come.
  SubscriberRecords subscribers;           // Those that have changed. An empty one goes.
};

// Part of the state as it was just after the event at `position`.
struct CheckpointChunk {
  Position position = 0;
  std::int64_t number = 0;  // From 0.
  std::string bytes;
  bool is_last = false;
};

struct Retention {
  Instant now;
  Millis max_age{};
  std::uint64_t max_bytes = 0;
  Position may_drop_through = 0;
  const absl::btree_set<Position>* held = nullptr;  // These events are set aside, not dropped,
  // and so are those after `ask_after` that `keeps` chooses.
  Position ask_after = std::numeric_limits<Position>::max();
  std::function<bool(const Record&)> keeps;
};

class Journal {
 public:
  // Locks the folder. Events from now on carry `epoch`. `happened` tells of a repair or a restore.
  static absl::StatusOr<std::unique_ptr<Journal>> Open(const std::string& data_dir, Epoch epoch,
                                                       std::string happened = {});

  absl::Status Write(const Commit& commit);
  // The last chunk makes its checkpoint the one that counts.
  absl::Status Write(const CheckpointChunk& chunk);
  // Drops a bounded number of the oldest batches. Returns the last event of them, if any.
  absl::StatusOr<std::optional<Position>> TrimStep(const Retention& retention);
  // Offers `edit` a bounded number of the records after `position`, up to `through`, and moves
  // `position` on. `edit` appends one record in place of each.
  using Edit = absl::FunctionRef<void(const Record&, Batch&)>;
  absl::Status RewriteStep(Position& position, Position through, Edit edit);
  // After a failure, begin with a new Renewal.
  absl::Status RenewStep(Renewal& renewal);
  // Overwrites the copies of dropped events that the write-ahead log still holds. Returns false
  // where a reader or the disk was in the way.
  bool Scrub();

  // Oldest first.
  absl::StatusOr<std::vector<LinkMark>> ReadMarks();
  // Of the events that retention has set aside.
  absl::StatusOr<std::vector<Position>> ReadKeptPositions();
  Cursor last() const { return {epoch_, totals_.last}; }
  // The first run's epoch, which a copy of the folder shares.
  Epoch id() const { return id_; }
  Position trimmed() const { return totals_.trimmed; }
  Position checkpoint() const { return totals_.checkpoint; }
  std::int64_t bytes_written() const { return totals_.bytes_through; }
  // At 0 for an output that has none stored.
  const OutputCursor& CursorOf(std::string_view output) const;
  // Of the newest events, as of opening.
  Instant stored_at() const { return totals_.stored_at; }
  const std::string& data_dir() const { return data_dir_; }
  std::uint64_t bytes() const { return totals_.bytes_through - totals_.bytes_trimmed; }

 private:
  struct Totals {
    Position trimmed = 0;
    Position last = 0;
    Position checkpoint = 0;
    std::int64_t bytes_trimmed = 0;
    std::int64_t bytes_through = 0;
    std::int64_t mark_recency = 0;
    Instant stored_at;
  };

  Journal(std::string data_dir, std::unique_ptr<FolderLock> lock, Epoch epoch)
      : data_dir_(std::move(data_dir)),
        lock_(std::move(lock)),
        witness_(WitnessPath(data_dir_)),
        epoch_(epoch) {}
  absl::Status Connect();
  absl::Status Transact(absl::FunctionRef<absl::Status()> body);
  absl::Status BeginRun(std::string happened);
  absl::Status TakeBackFrom(Position first);
  absl::Status Store(const std::string& output, const OutputCursor& cursor);
  absl::Status Insert(const Batch& batch, Instant now);
  absl::Status Insert(const LinkMark& mark);
  absl::Status SetAside(const Retention& retention, Position through);

  std::string data_dir_;
  std::unique_ptr<FolderLock> lock_;
  Slate witness_;
  Epoch epoch_;
  Epoch id_ = 0;
  Position witnessed_ = 0;
  std::unique_ptr<Database> database_;
  Totals totals_;
  OutputCursors cursors_;
  BatchWriter writer_;
};

}  // namespace shardwire::store
