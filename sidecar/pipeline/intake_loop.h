// The main thread's turn: read, commit, and only then reply.
//
// While the store fails or is full, nothing is read and the uncommitted events are kept, so the
// shards buffer and no ack is ever false.
#pragma once

#include <string>
#include <vector>

#include "base/shared.h"
#include "link/server.h"
#include "pipeline/core.h"
#include "pipeline/intake.h"
#include "pipeline/link_receiver.h"
#include "pipeline/recorder.h"
#include "pipeline/republisher.h"

namespace shardwire::pipeline {

class IntakeLoop {
 public:
  IntakeLoop(Core& core, const std::string& link_token);

  link::Receiver& receiver() { return receiver_; }
  link::Sessions& sessions() { return intake_.sessions(); }
  // Whether the state is ahead of the journal, as it is while a commit is failing.
  bool has_uncommitted() const { return commit_failed_; }
  OptionsDesk& options() { return options_; }
  Prober& prober() { return prober_; }
  Republisher& republisher() { return republisher_; }
  const Shared<std::string>& pause_reason() const { return pause_reason_; }

  // Takes a fraction of a second at most. Fails only where the sidecar must stop. With no
  // server it only does its chores, and takes nobody for silent.
  absl::Status Turn(link::Server* server);
  absl::Status Finish(link::Server* server);

 private:
  absl::Status CommitAndReply(link::Server* server, ClockReading now);
  absl::Status SaveOptions(link::Server& server);
  void NoticeSilence(ClockReading now);
  absl::Status DoChores(bool committed, ClockReading now);
  void SetPaused(const absl::Status& reason, Millis uptime);
  std::optional<Position> Delivered() const;

  EventLog log_;
  Intake intake_;
  OptionsDesk options_;
  Prober prober_;
  LinkReceiver receiver_;
  Recorder recorder_;
  Checkpointer checkpointer_;
  Republisher republisher_;
  Delivery* delivery_;
  link::Sessions::Changes uncommitted_;
  Millis last_turn_{};
  Millis next_silence_check_{};
  bool chores_left_ = true;
  bool paused_ = false;
  bool commit_failed_ = false;
  Shared<std::string> pause_reason_;
  log::Throttle pause_news_{4};
};

}  // namespace shardwire::pipeline
