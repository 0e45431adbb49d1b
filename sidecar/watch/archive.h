// Gives back the events that the state points at.
#pragma once

#include <functional>

#include "absl/container/flat_hash_map.h"
#include "event/event_log.h"
#include "json/fields.h"
#include "watch/state.h"

namespace shardwire::watch {

class Archive {
 public:
  // Reads an event that has been committed, if it is still there.
  using Stored = std::function<void(Position, absl::FunctionRef<void(const Record&)>)>;

  // With no `stored`, there is no journal, and ClearLog keeps what is needed.
  Archive(EventLog& log, Stored stored) : log_(log), stored_(std::move(stored)) {}

  bool has_journal() const { return stored_ != nullptr; }
  // Its `data`, until the next call. Absent where a repair has lost it.
  Fields DataAt(Position position);
  void ClearLog(HeldEvents& held);
  std::int64_t reads() const { return reads_; }

 private:
  EventLog& log_;
  Stored stored_;
  absl::flat_hash_map<Position, std::string> copies_;
  simdjson::dom::parser parser_;
  std::int64_t reads_ = 0;
};

}  // namespace shardwire::watch
