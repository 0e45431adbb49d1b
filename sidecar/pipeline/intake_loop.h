// The main thread's turn: read, commit, and only then reply.
//
// While the store fails or is full, nothing is read and the uncommitted events are kept, so the
// shards buffer and no ack is ever false.
#pragma once

#include <string>
#include <vector>

#include "base/shared.h"
#include "link/server.h"
#include "pipeline/delivery.h"
#include "pipeline/intake.h"
#include "pipeline/link_receiver.h"
#include "pipeline/recorder.h"

namespace shardwire::pipeline {

class IntakeLoop {
 public:
  // `delivery` is null where there is no Kafka.
  IntakeLoop(const Catalog& catalog, const IntakeOptions& options,
             const std::vector<LinkMark>& marks, store::Journal& journal,
             const config::Settings::Journal& limits, Delivery* delivery);

  link::Receiver& receiver() { return receiver_; }
  const Shared<std::string>& pause_reason() const { return pause_reason_; }

  // Takes a fraction of a second at most. Fails only where the store is damaged.
  absl::Status Turn(link::Server& server);
  absl::Status Finish(link::Server& server);

 private:
  absl::Status CommitAndReply(link::Server& server, ClockReading now);
  absl::Status MakeRoom(ClockReading now);
  void SetPaused(const absl::Status& reason, Millis uptime);
  std::optional<Position> Delivered() const;

  EventLog log_;
  Intake intake_;
  LinkReceiver receiver_;
  Recorder recorder_;
  Delivery* delivery_;
  link::Sessions::Changes uncommitted_;
  bool chores_left_ = true;
  bool paused_ = false;
  Shared<std::string> pause_reason_;
  log::Throttle pause_news_{4};
};

}  // namespace shardwire::pipeline
