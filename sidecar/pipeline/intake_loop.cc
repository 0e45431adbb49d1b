#include "pipeline/intake_loop.h"

#include <thread>

#include "base/counters.h"
#include "base/status.h"

namespace shardwire::pipeline {
namespace {

constexpr Millis kIdleTurn(250);
constexpr Millis kPausedTurn(100);
constexpr std::chrono::seconds kStall(5);

template <typename T>
void MoveAppend(std::vector<T>& from, std::vector<T>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

IntakeLoop::IntakeLoop(Core& core, const std::string& link_token)
    : log_(core.journal->last()),
      intake_(core.catalog, {.plain_shard = core.settings.link.shard, .link_token = link_token},
              core.marks, core.state, log_),
      options_(intake_.sessions()),
      prober_(core.settings, core.probe_password, intake_.sessions()),
      receiver_(intake_, log_, options_, prober_),
      recorder_(*core.journal, core.state, core.settings.journal),
      checkpointer_(*core.journal, core.state, core.settings.journal, core.restored),
      republisher_(core.reader, core.state, log_),
      delivery_(core.delivery.get()) {
  intake_.sessions().ResumeListening(Uptime());
}

absl::Status IntakeLoop::Turn(link::Server* server) {
  const bool reading = server != nullptr && !paused_;
  if (reading) {
    server->Poll(chores_left_ || intake_.sessions().has_replies() ? Millis(0) : kIdleTurn);
  } else if (paused_ || !chores_left_) {
    std::this_thread::sleep_for(kPausedTurn);
  }
  const ClockReading now = ReadClocks();
  if (reading) NoticeSilence(now);
  options_.Tick(now.uptime);
  prober_.Tick(now.uptime, reading);
  absl::Status status = CommitAndReply(server, now);
  if (!IsFatal(status)) status.Update(DoChores(status.ok(), now));
  commit_failed_ = !status.ok();
  if (IsFatal(status)) return status;
  if (delivery_ != nullptr) SW_TRY(delivery_->fatal());
  SetPaused(status, now.uptime);
  return absl::OkStatus();
}

absl::Status IntakeLoop::SaveOptions(link::Server& server) {
  constexpr std::chrono::seconds kPatience(2);
  options_.SaveAll(Uptime());
  for (const Millis end = Uptime() + kPatience; options_.AwaitsAnswer() && Uptime() < end;) {
    SW_TRY(Turn(&server));
  }
  options_.WarnOfUnsaved();
  return absl::OkStatus();
}

absl::Status IntakeLoop::Finish(link::Server* server) {
  if (server != nullptr) SW_TRY(SaveOptions(*server));
  absl::Status status = CommitAndReply(server, ReadClocks());
  if (delivery_ != nullptr) {
    delivery_->Stop();
    status.Update(recorder_.SaveDelivered(delivery_->delivered(), ReadClocks()));
  }
  // What could not be stored was not acked, so its shard will send it again.
  if (!status.ok()) log::Warning("the last commit failed: ", status.message());
  return IsFatal(status) ? status : absl::OkStatus();
}

absl::Status IntakeLoop::CommitAndReply(link::Server* server, ClockReading now) {
  link::Sessions::Changes changes = intake_.sessions().TakeChanges();
  MoveAppend(changes.marks, uncommitted_.marks);
  MoveAppend(changes.replies, uncommitted_.replies);
  if (delivery_ != nullptr) delivery_->refusals().AppendWaiting(log_, now.wall);
  const bool has_events = !log_.pending().empty();
  if (absl::Status status = recorder_.Commit(log_, uncommitted_.marks, Delivered(), now);
      !status.ok()) {
    Count(Counter::kStoreFailures);
    return status;
  }
  if (has_events && delivery_ != nullptr) {
    delivery_->refusals().OnCommitted();
    delivery_->OnStored(log_.last().position);
  }
  for (const link::Reply& reply : std::exchange(uncommitted_, {}).replies) server->Send(reply);
  return absl::OkStatus();
}

void IntakeLoop::NoticeSilence(ClockReading now) {
  // After a stall of our own, such as a disk that hung, what the shards sent may still be unread.
  if (now.uptime - std::exchange(last_turn_, now.uptime) > kStall) {
    intake_.sessions().ResumeListening(now.uptime);
  }
  if (now.uptime < next_silence_check_) return;
  next_silence_check_ = now.uptime + kIdleTurn / 2;
  intake_.NoticeSilence(now);
}

absl::Status IntakeLoop::DoChores(bool committed, ClockReading now) {
  chores_left_ = false;
  // Even after a failed commit: dropping old events may be what makes room on the disk.
  SW_ASSIGN(const bool trimming, recorder_.Trim(Delivered(), now));
  if (!committed) return absl::OkStatus();
  SW_ASSIGN(const bool saving, checkpointer_.Step(now.uptime));
  chores_left_ = trimming || saving;
  // A checkpoint makes no room while Kafka has yet to confirm even the last one's events.
  const bool making_room = trimming || (saving && !recorder_.WaitsForKafka(Delivered()));
  if (making_room && !paused_) return absl::OkStatus();
  SW_TRY(recorder_.CheckRoom());
  SW_ASSIGN(const bool copying, republisher_.Step());
  chores_left_ = chores_left_ || copying;
  return absl::OkStatus();
}

void IntakeLoop::SetPaused(const absl::Status& reason, Millis uptime) {
  if (reason.ok() && !paused_) return;
  pause_reason_.Exchange(std::string(reason.message()));
  if (paused_ == !reason.ok()) return;
  paused_ = !reason.ok();
  if (paused_)
    return pause_news_.Warning("intake is paused, and the shards buffer: ", reason.message());
  intake_.sessions().ResumeListening(uptime);
  pause_news_.Write(log::Level::kInfo, "intake has resumed");
}

std::optional<Position> IntakeLoop::Delivered() const {
  return delivery_ == nullptr ? std::nullopt : std::optional(delivery_->delivered());
}

}  // namespace shardwire::pipeline
