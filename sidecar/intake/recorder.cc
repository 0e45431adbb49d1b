#include "intake/recorder.h"

#include "base/counters.h"
#include "base/status.h"
#include "base/units.h"

namespace shardwire::intake {
namespace {

constexpr std::chrono::seconds kChoreEvery(1);
constexpr Millis kIdleSaveEvery = std::chrono::minutes(5);
constexpr Millis kScrubEvery = std::chrono::minutes(1);
constexpr Millis kScrubAgainAfter = std::chrono::seconds(5);

}  // namespace

absl::StatusOr<std::vector<SharedBatch>> Recorder::Commit(EventLog& log,
                                                          const link::Sessions::Changes& changes,
                                                          store::OutputCursors cursors,
                                                          Millis uptime,
                                                          store::SubscriberRecords subscribers) {
  std::erase_if(cursors, [&](const auto& cursor) {
    const store::OutputCursor& stored = journal_.CursorOf(cursor.first);
    // A heartbeat that is sent twice does no harm, and each save writes a page and syncs it.
    const bool passed_only_heartbeats =
        stored.position >= std::max(log.last_news(), journal_.trimmed()) &&
        stored.memo == cursor.second.memo;
    return cursor.second == stored ||
           (subscribers.empty() &&
            uptime < next_save_ + (passed_only_heartbeats ? kIdleSaveEvery : Millis(0)));
  });
  if (log.pending().empty() && changes.marks.empty() && cursors.empty() && released_.empty() &&
      subscribers.empty())
    return std::vector<SharedBatch>();
  const std::vector<Position> released = state_.held().TakeReleased();
  released_.insert(released_.end(), released.begin(), released.end());
  scrub_due_ = scrub_due_ || !subscribers.empty();  // The log may hold an address that has gone.
  SW_TRY(journal_.Write(store::Commit{log.pending(), changes.marks, cursors, JournalTime(uptime),
                                      released_, changes.forgotten, std::move(subscribers)}));
  released_.clear();
  if (!cursors.empty()) next_save_ = uptime + kChoreEvery;
  for (const Batch& batch : log.pending()) Count(Counter::kEventsStored, batch.count);
  return log.TakePending();
}

absl::Status Recorder::SaveProgress(store::OutputCursors cursors,
                                    store::SubscriberRecords subscribers) {
  return cursors.empty() ? absl::OkStatus()
                         : journal_.Write(store::Commit{.cursors = std::move(cursors),
                                                        .subscribers = std::move(subscribers)});
}

absl::Status Recorder::ReleasePaidDebts(const owed::Claims& claims) {
  if (!kept_for_debtors_) {
    SW_ASSIGN(kept_for_debtors_, journal_.ReadKeptPositions());
    std::erase_if(*kept_for_debtors_,
                  [this](Position one) { return state_.held().positions().contains(one); });
  }
  std::erase_if(*kept_for_debtors_, [&](Position one) {
    if (!claims.Has(one)) released_.push_back(one);
    return !claims.Has(one);
  });
  return absl::OkStatus();
}

absl::StatusOr<bool> Recorder::Trim(std::optional<Position> delivered, Millis uptime) {
  if (uptime < next_trim_ && journal_.bytes() <= limits_.max_size) return false;
  // Events grow old in steps, or an idle sidecar would commit once more for each old heartbeat.
  const Millis step = std::max(Millis(1), limits_.max_age / 1000);
  const Instant now = JournalTime(uptime);
  const Position before = journal_.trimmed();
  owed::Claims claims;
  for (const std::string& debtor : debtors_) claims.Add(journal_.CursorOf(debtor));
  SW_TRY(ReleasePaidDebts(claims));
  const auto is_owed = [&](const Record& record) {
    if (!claims.Has(record.position) || !owed::IsEnding(record)) return false;
    kept_for_debtors_->push_back(record.position);
    return true;
  };
  SW_ASSIGN(
      const std::optional<Position> dropped,
      journal_.TrimStep({.now = now - now.time_since_epoch() % step,
                         .max_age = limits_.max_age,
                         .max_bytes = limits_.max_size,
                         .may_drop_through = std::min(delivered.value_or(journal_.checkpoint()),
                                                      journal_.checkpoint()),
                         .held = &state_.held().positions(),
                         .ask_after = claims.NextAfter(before),
                         .keeps = is_owed}));
  if (dropped) {
    Count(Counter::kEventsTrimmed, *dropped - before);
    scrub_due_ = true;
  } else {
    next_trim_ = uptime + kChoreEvery;
    if (scrub_due_ && uptime >= next_scrub_) {
      scrub_due_ = !journal_.Scrub();
      next_scrub_ = uptime + (scrub_due_ ? kScrubAgainAfter : kScrubEvery);
    }
  }
  return dropped.has_value();
}

absl::Status Recorder::CheckRoom() const {
  if (journal_.bytes() <= limits_.max_size) return absl::OkStatus();
  return Failure("the journal is at journal.max_size (", FormatSize(limits_.max_size),
                 ") with events that Kafka has yet to confirm");
}

}  // namespace shardwire::intake
