#include "outputs/kafka/exactly_once.h"

#include "base/log.h"
#include "base/status.h"

namespace shardwire::kafka {
namespace {

constexpr Position kEventsPerTransaction = 10'000;

}  // namespace

void ExactlyOnce::OnNewProducer() {
  stage_ = has_claimed_ ? Stage::kLookingForRival : Stage::kFencing;
  open_through_.reset();
}

absl::Status ExactlyOnce::Join(Transactions& transactions, TopicGates& gates) {
  // A transaction that timed out looks just like being fenced. Only the bookmark tells them apart,
  // and it is read before Init, which would fence the rival in turn.
  if (stage_ == Stage::kLookingForRival) {
    SW_ASSIGN(const auto bookmark, transactions.ReadBookmark());
    if (bookmark && bookmark->writer != run_) {
      return absl::AbortedError(
          "a second sidecar with the same transactional id has taken over delivery to Kafka; is a "
          "copy of this data folder running? Its backlog is kept");
    }
    stage_ = Stage::kFencing;
  }
  if (stage_ == Stage::kFencing) SW_TRY(transactions.Init());
  stage_ = Stage::kReadingBookmark;
  SW_ASSIGN(const auto bookmark, transactions.ReadBookmark());
  if (bookmark) SW_TRY(Adopt(*bookmark, gates));
  stage_ = Stage::kJoined;
  return absl::OkStatus();
}

absl::Status ExactlyOnce::Adopt(const Bookmark& bookmark, TopicGates& gates) {
  if (bookmark.cursor.position < gates.cursors().rest) return absl::OkStatus();
  const absl::StatusOr<Position> position = reader_.Resolve(bookmark.cursor.ToString());
  if (position.ok()) gates.Merge({*position, bookmark.behind});
  if (!absl::IsOutOfRange(position.status())) return position.status();
  log::Warning(
      "Kafka's cursor is not from this journal, as after a restore or a loss; some events may come "
      "twice");
  return absl::OkStatus();
}

absl::StatusOr<bool> ExactlyOnce::Commit(Transactions& transactions, Position confirmed,
                                         const TopicGates& gates) {
  if (open_through_ != confirmed) return !open_through_;
  TopicCursors reached = gates.AdvancedTo(confirmed);
  SW_ASSIGN(const Cursor cursor, reader_.CursorAt(reached.rest));
  SW_TRY(transactions.Commit({cursor, run_, std::move(reached.behind)}));
  has_claimed_ = true;
  open_through_.reset();
  return true;
}

absl::StatusOr<Position> ExactlyOnce::Begin(Transactions& transactions, Position confirmed,
                                            Position stored) {
  // The first is opened even with nothing to send, so that a sidecar which we have fenced learns
  // why.
  if (!open_through_ && (stored > confirmed || !has_claimed_)) {
    SW_TRY(transactions.Begin());
    open_through_ = std::min(std::max(stored, confirmed), confirmed + kEventsPerTransaction);
  }
  return open_through_.value_or(confirmed);
}

}  // namespace shardwire::kafka
