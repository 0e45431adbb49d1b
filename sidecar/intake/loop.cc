#include "intake/loop.h"

#include "base/counters.h"
#include "base/status.h"

namespace shardwire::intake {
namespace {

constexpr Millis kIdleTurn(250);
constexpr Millis kPausedTurn(100);
constexpr std::chrono::seconds kStall(5);
constexpr std::chrono::seconds kTidyEvery(5);

template <typename T>
void MoveAppend(std::vector<T>& from, std::vector<T>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

Loop::Loop(const config::Settings& settings, const catalog::Catalog& catalog,
           const std::string& link_token, DataFolder& folder, outputs::Outputs& outputs,
           Clock& clock)
    : clock_(clock),
      outputs_(outputs),
      folder_(folder),
      log_(folder.journal->last()),
      intake_(catalog,
              {.plain_shard = settings.link.shard, .link_token = link_token, .book = &folder.book},
              folder.marks, folder.state, log_,
              [this](Position position, auto take) {
                archive_failure_.Update(folder_.reader.ReadOne(position, take).status());
              }),
      receiver_(intake_, log_, clock, listeners_),
      recorder_(*folder.journal, folder.state, settings.journal, clock.Read().uptime,
                outputs.Debtors()),
      checkpointer_(*folder.journal, folder.state, settings.journal, folder.restored),
      republisher_(folder.reader, folder.state, log_),
      errand_(folder.reader, folder.state, log_),
      cleaner_({catalog, *folder.journal, folder.reader, folder.state, intake_.processor(),
                intake_.sessions(), checkpointer_}) {
  intake_.sessions().ResumeListening(clock.Read().uptime);
}

absl::Status Loop::Turn(link::Server* server) {
  const bool reading = server != nullptr && !paused_;
  receiver_.BeginTurn();
  if (reading) {
    const bool busy = DoDuties();
    server->Poll(busy || !log_.pending().empty() || chores_left_ || intake_.sessions().has_replies()
                     ? Millis(0)
                     : kIdleTurn);
  } else if (paused_ || !chores_left_) {
    clock_.Sleep(kPausedTurn);
  }
  const ClockReading now = clock_.Read();
  if (reading) NoticeSilence(now);
  for (Listener* listener : listeners_) listener->Tick(now.uptime, reading);
  absl::Status status = CommitAndReply(server, now);
  if (!IsFatal(status)) status.Update(DoChores(status.ok(), server != nullptr, now));
  if (IsFatal(status)) return status;
  for (const outputs::Follower& follower : outputs_.followers()) SW_TRY(follower.fatal());
  SetPaused(status, now.uptime);
  return absl::OkStatus();
}

void Loop::Amend(absl::FunctionRef<void(watch::Processor&, EventLog&)> amend) {
  chores_left_ = true;
  folder_.state.Locked([&] { amend(intake_.processor(), log_); });
}

bool Loop::DoDuties() {
  watch::Processor& processor = intake_.processor();
  folder_.state.Locked([&] {
    if (!std::exchange(resumed_, true)) processor.Resume(clock_.Read().wall);
    processor.Work();
  });
  return receiver_.TakeWaiting() || processor.has_duties();
}

absl::Status Loop::Finish(link::Server* server) {
  absl::Status status = CommitAndReply(server, clock_.Read());
  outputs_.Stop();
  // A change of the book must not be stored without the events that caused it.
  status.Update(recorder_.SaveProgress(outputs_.Cursors(), status.ok()
                                                               ? folder_.book.unsynced().records
                                                               : store::SubscriberRecords()));
  // What could not be stored was not acked, so its shard will send it again.
  if (!status.ok()) log::Warning("the last commit failed: ", status.message());
  return IsFatal(status) ? status : absl::OkStatus();
}

absl::Status Loop::CommitAndReply(link::Server* server, ClockReading now) {
  // The events that were made without it say too little, and must not be stored.
  if (!archive_failure_.ok())
    return IsFatal(archive_failure_) ? archive_failure_
                                     : absl::AbortedError(archive_failure_.message());
  link::Sessions::Changes changes = intake_.sessions().TakeChanges();
  MoveAppend(changes.forgotten, uncommitted_.forgotten);
  MoveAppend(changes.marks, uncommitted_.marks);
  MoveAppend(changes.replies, uncommitted_.replies);
  for (outputs::Follower& follower : outputs_.followers()) {
    if (const auto refused = follower.feed().refusals().TakeWaiting()) {
      intake_.RejectOwnEvent(refused->shard, refused->event, refused->reason, now.wall);
    }
  }
  notify::Book::Unsynced subscribers = folder_.book.unsynced();
  const bool takes_cursors = recorder_.TakesCursors(now.uptime) || !subscribers.records.empty();
  const auto stored = recorder_.Commit(log_, uncommitted_,
                                       takes_cursors ? outputs_.Cursors() : store::OutputCursors(),
                                       now.uptime, std::move(subscribers.records));
  if (!stored.ok()) {
    Count(Counter::kStoreFailures);
    return stored.status();
  }
  for (outputs::Follower& follower : outputs_.followers()) {
    follower.feed().refusals().OnCommitted();
    follower.feed().Offer(*stored);
  }
  if (folder_.book.OnSynced(subscribers.revision)) {
    for (outputs::Follower& follower : outputs_.followers()) follower.feed().wakeup().Notify();
  }
  for (const link::Reply& reply : std::exchange(uncommitted_, {}).replies) server->Send(reply);
  return absl::OkStatus();
}

void Loop::NoticeSilence(ClockReading now) {
  // After a stall of our own, such as a disk that hung, what the shards sent may still be unread.
  if (now.uptime - std::exchange(last_turn_, now.uptime) > kStall) {
    intake_.sessions().ResumeListening(now.uptime);
  }
  if (now.uptime < next_silence_check_) return;
  next_silence_check_ = now.uptime + kIdleTurn / 2;
  intake_.NoticeSilence(now);
}

absl::Status Loop::DoChores(bool committed, bool serving, ClockReading now) {
  chores_left_ = false;
  const std::optional<Position> delivered = outputs_.HeldBackAt();
  // Even after a failed commit: dropping old events may be what makes room on the disk. A command
  // that has the folder to itself may lack the sidecar's settings, so it drops nothing.
  SW_ASSIGN(const bool trimming, serving ? recorder_.Trim(delivered, now.uptime) : false);
  if (!committed) return absl::OkStatus();
  if (now.uptime >= next_tidying_) {
    next_tidying_ = now.uptime + kTidyEvery;
    folder_.book.Tidy(now.wall);
  }
  SW_ASSIGN(const bool saving, checkpointer_.Step(now.uptime));
  // These append events, so they come after all that needs every event committed.
  const bool cleaning = cleaner_.Step(now.wall);
  SW_ASSIGN(const bool copying, Republish(delivered.value_or(0)));
  chores_left_ = trimming || saving || cleaning || copying;
  // A checkpoint makes no room while Kafka has yet to confirm even the last one's events.
  const bool making_room = trimming || (saving && !recorder_.WaitsForKafka(delivered));
  return !serving || (making_room && !paused_) ? absl::OkStatus() : recorder_.CheckRoom();
}

absl::StatusOr<bool> Loop::Republish(Position delivered) {
  if (!log_.pending().empty()) return true;
  if (asker_ != nullptr && errand_.has_appended_all())
    std::exchange(asker_, nullptr)->FinishErrand();
  for (outputs::Follower& follower : outputs_.followers()) {
    if (auto errand = asker_ == nullptr ? follower.feed().TakeErrand() : std::nullopt) {
      asker_ = &follower.feed();
      errand_.Start(*std::move(errand));
      return true;
    }
  }
  return (asker_ != nullptr ? errand_ : republisher_).Step(delivered);
}

void Loop::SetPaused(const absl::Status& reason, Millis uptime) {
  if (reason.ok() && !paused_) return;
  pause_reason_.Exchange(std::string(reason.message()));
  if (paused_ == !reason.ok()) return;
  paused_ = !reason.ok();
  if (paused_)
    return pause_news_.Warning("intake is paused, and the shards buffer: ", reason.message());
  intake_.sessions().ResumeListening(uptime);
  pause_news_.Write(log::Level::kInfo, "intake has resumed");
}

}  // namespace shardwire::intake
