// Events that Kafka will never take. Delivery passes one only after the main thread has stored a
// rejection for it, so none goes missing in silence.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/log.h"
#include "base/shared.h"
#include "event/event_log.h"

namespace shardwire::pipeline {

class Refusals {
 public:
  // On the delivery thread.
  void Add(Position position, std::string reason);
  bool Has(Position position) const { return reasons_.contains(position); }
  bool MayPass(const Record& record);
  void ForgetThrough(Position delivered);

  // On the main thread, around a commit.
  void AppendWaiting(EventLog& log, Instant now);
  void OnCommitted();

 private:
  struct Reason {
    std::string text;
    bool reported = false;
  };
  struct Waiting {
    Position position = 0;
    std::string shard;
    std::string event;
    std::string reason;
  };

  std::map<Position, Reason> reasons_;
  log::Throttle throttle_;
  Shared<std::optional<Waiting>> waiting_;
  bool appended_ = false;
};

}  // namespace shardwire::pipeline
