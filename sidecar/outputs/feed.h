// What one output sees of the journal: the synced events, and its own cursor among them.
//
// - An output that keeps up is handed the very batches that intake has just synced.
// - One that is behind reads the journal, until it reaches those that are still in memory.
// - Intake never waits here, and an output that is stuck costs a few MiB.
#pragma once

#include <atomic>
#include <deque>
#include <limits>
#include <span>

#include "base/shared.h"
#include "base/wakeup.h"
#include "outputs/errand.h"
#include "outputs/health.h"
#include "outputs/refusals.h"
#include "store/journal.h"
#include "store/reader.h"

namespace shardwire::outputs {

// Something that an operator should know of one part of an output, such as a topic.
struct Concern {
  std::string text;
  bool holds_back = false;  // Whether events that retention must keep are waiting for it.
};
using Concerns = std::map<std::string, Concern>;

class Feed {
 public:
  // It starts no earlier than after `oldest`.
  Feed(store::Reader reader, store::OutputCursor cursor, Position oldest, Position end)
      : reader_(std::move(reader)),
        has_missed_(cursor.position < oldest),
        cursor_(std::max(cursor.position, oldest)),
        end_(end),
        memo_(std::move(cursor.memo)) {}

  // On the intake thread, after their commit.
  void Offer(std::span<const SharedBatch> batches);
  std::optional<Errand> TakeErrand() { return errand_.Exchange(std::nullopt); }
  // Once all that it took is committed.
  void FinishErrand() {
    has_errand_ = false;
    wakeup_.Notify();
  }

  // On the output's thread. Visits the events after `position` until `visit` returns false or the
  // feed ends. absl::OutOfRangeError: retention has passed that place.
  absl::Status Scan(Position position, absl::FunctionRef<bool(const Record&)> visit);
  // One event, which retention may have set aside. Returns false where it is gone. Neighbours are
  // quick to read in turn.
  absl::StatusOr<bool> ReadOne(Position position, absl::FunctionRef<void(const Record&)> take);
  // An erasure may have changed what ReadOne remembers.
  void DropCopies();
  // The output has finished with every event up to `position`.
  void Confirm(Position position) { cursor_ = position; }
  // Stored with the cursor, and never older than it, if it is set first.
  void Remember(std::string memo) { memo_.Exchange(std::move(memo)); }
  // Some events after `position` are still owed, although the cursor may have passed them.
  void Owe(std::optional<Position> position) { owed_after_ = position.value_or(kNothingOwed); }
  // For an output that knows more of its health than its cursor shows.
  void Report(Health health) { reported_.Exchange(std::move(health)); }
  store::Reader& reader() { return reader_; }
  // Whether retention had gone past the stored cursor.
  bool has_missed() const { return has_missed_; }
  // One at a time.
  void Ask(Errand errand) {
    has_errand_ = true;
    errand_.Exchange(std::move(errand));
  }
  bool has_errand() const { return has_errand_; }

  // Any thread may call these.
  Position cursor() const { return cursor_; }
  // Every event up to here has arrived.
  Position settled() const {
    const Position passed = cursor_;
    return std::min<Position>(passed, owed_after_);
  }
  std::string memo() const { return memo_.Get(); }
  std::optional<Health> reported() const { return reported_.Get(); }
  Shared<Concerns>& concerns() { return concerns_; }
  Position end() const { return end_; }
  Refusals& refusals() { return refusals_; }
  // Brings on the output's next round.
  const Wakeup& wakeup() const { return wakeup_; }

 private:
  static constexpr Position kNothingOwed = std::numeric_limits<Position>::max();

  absl::StatusOr<SharedBatch> BatchAfter(Position position);

  store::Reader reader_;
  const bool has_missed_;
  SharedBatch current_;
  Shared<std::deque<SharedBatch>> fresh_;
  std::atomic<Position> cursor_;
  std::atomic<Position> end_;
  std::atomic<Position> owed_after_ = kNothingOwed;
  Shared<std::string> memo_;
  Shared<Concerns> concerns_;
  Shared<std::optional<Health>> reported_;
  Shared<std::optional<Errand>> errand_;
  std::atomic<bool> has_errand_ = false;
  Refusals refusals_;
  Wakeup wakeup_;
};

}  // namespace shardwire::outputs
