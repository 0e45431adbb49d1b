// The intake thread's turn: read, commit, and only then reply.
//
// While the store fails or is full, nothing is read and the uncommitted events are kept, so the
// shards buffer and no ack is ever false.
#pragma once

#include <string>
#include <vector>

#include "base/shared.h"
#include "intake/data_folder.h"
#include "intake/intake.h"
#include "intake/link_receiver.h"
#include "intake/recorder.h"
#include "link/server.h"
#include "outputs/outputs.h"
#include "upkeep/cleaner.h"
#include "upkeep/republisher.h"

namespace shardwire::intake {

class Loop {
 public:
  Loop(const config::Settings& settings, const catalog::Catalog& catalog,
       const std::string& link_token, DataFolder& folder, outputs::Outputs& outputs, Clock& clock);

  void AddListener(Listener& listener) { listeners_.push_back(&listener); }
  link::Receiver& receiver() { return receiver_; }
  link::Sessions& sessions() { return intake_.sessions(); }
  upkeep::Republisher& republisher() { return republisher_; }
  upkeep::Cleaner& cleaner() { return cleaner_; }
  const Recorder& recorder() const { return recorder_; }
  // For a change that no frame causes. The next turn stores it.
  void Amend(absl::FunctionRef<void(watch::Processor&, EventLog&)> amend);

  // Any thread may call it. Empty while intake is reading.
  std::string pause_reason() const { return pause_reason_.Get(); }

  // Takes a fraction of a second at most. Fails only where the sidecar must stop. With no
  // server it only does its chores, takes nobody for silent, and drops no event.
  absl::Status Turn(link::Server* server);
  absl::Status Finish(link::Server* server);

 private:
  absl::Status CommitAndReply(link::Server* server, ClockReading now);
  // Returns whether there is more to do at once.
  bool DoDuties();
  void NoticeSilence(ClockReading now);
  absl::Status DoChores(bool committed, bool serving, ClockReading now);
  absl::StatusOr<bool> Republish(Position delivered);
  void SetPaused(const absl::Status& reason, Millis uptime);

  Clock& clock_;
  outputs::Outputs& outputs_;
  DataFolder& folder_;
  absl::Status archive_failure_;
  EventLog log_;
  Intake intake_;
  std::vector<Listener*> listeners_;
  LinkReceiver receiver_;
  Recorder recorder_;
  upkeep::Checkpointer checkpointer_;
  upkeep::Republisher republisher_;  // For the operator,
  upkeep::Republisher errand_;       // and for an output.
  outputs::Feed* asker_ = nullptr;
  upkeep::Cleaner cleaner_;
  link::Sessions::Changes uncommitted_;
  Millis last_turn_{};
  Millis next_silence_check_{};
  Millis next_tidying_{};
  bool chores_left_ = true;
  bool resumed_ = false;
  bool paused_ = false;
  Shared<std::string> pause_reason_;
  log::Throttle pause_news_{4};
};

}  // namespace shardwire::intake
