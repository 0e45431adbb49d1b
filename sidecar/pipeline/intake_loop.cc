#include "pipeline/intake_loop.h"

#include <thread>

#include "base/counters.h"
#include "base/status.h"

namespace shardwire::pipeline {
namespace {

constexpr Millis kIdleTurn(250);
constexpr Millis kPausedTurn(50);

template <typename T>
void MoveAppend(std::vector<T>& from, std::vector<T>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

IntakeLoop::IntakeLoop(const Catalog& catalog, const IntakeOptions& options,
                       const std::vector<LinkMark>& marks, store::Journal& journal,
                       const config::Settings::Journal& limits, Delivery* delivery)
    : log_(journal.last()),
      intake_(catalog, options, marks, log_),
      receiver_(intake_, log_),
      recorder_(journal, limits),
      delivery_(delivery) {}

absl::Status IntakeLoop::Turn(link::Server& server) {
  if (paused_) {
    std::this_thread::sleep_for(kPausedTurn);
  } else {
    server.Poll(chores_left_ ? Millis(0) : kIdleTurn);
  }
  const ClockReading now = ReadClocks();
  absl::Status status = CommitAndReply(server, now);
  // Even after a failed commit: dropping old events may be what makes room on the disk.
  status.Update(MakeRoom(now));
  if (absl::IsDataLoss(status)) return status;
  SetPaused(status, now.uptime);
  return absl::OkStatus();
}

absl::Status IntakeLoop::Finish(link::Server& server) {
  absl::Status status = CommitAndReply(server, ReadClocks());
  if (delivery_ != nullptr) {
    delivery_->Stop();
    status.Update(recorder_.SaveDelivered(delivery_->delivered(), ReadClocks()));
  }
  // What could not be stored was not acked, so its shard will send it again.
  if (!status.ok()) log::Warning("the last commit failed: ", status.message());
  return absl::IsDataLoss(status) ? status : absl::OkStatus();
}

absl::Status IntakeLoop::CommitAndReply(link::Server& server, ClockReading now) {
  link::Sessions::Changes changes = intake_.sessions().TakeChanges();
  MoveAppend(changes.marks, uncommitted_.marks);
  MoveAppend(changes.replies, uncommitted_.replies);
  const bool has_events = !log_.pending().empty();
  if (absl::Status status = recorder_.Commit(log_, uncommitted_.marks, Delivered(), now);
      !status.ok()) {
    Count(Counter::kStoreFailures);
    return status;
  }
  if (has_events && delivery_ != nullptr) delivery_->OnStored(log_.last().position);
  for (const link::Reply& reply : std::exchange(uncommitted_, {}).replies) server.Send(reply);
  return absl::OkStatus();
}

absl::Status IntakeLoop::MakeRoom(ClockReading now) {
  chores_left_ = false;
  SW_ASSIGN(chores_left_, recorder_.Trim(Delivered(), now));
  return chores_left_ ? absl::OkStatus() : recorder_.CheckRoom();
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
