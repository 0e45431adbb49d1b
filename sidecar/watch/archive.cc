#include "watch/archive.h"

namespace shardwire::watch {

Fields Archive::DataAt(Position position) {
  ++reads_;
  Fields data;
  const auto parse = [&](const Record& record) {
    simdjson::dom::element root;
    if (parser_.parse(record.event.data(), record.event.size()).get(root) == simdjson::SUCCESS)
      data = Fields(root).Object("data");
    return false;
  };
  const auto batch = std::ranges::lower_bound(log_.pending(), position, {}, &Batch::last);
  if (batch != log_.pending().end() && batch->Holds(position)) {
    batch->ForEach(position - 1, parse);
  } else if (const auto copy = copies_.find(position); copy != copies_.end()) {
    parse({.event = copy->second});
  } else if (stored_ && position != 0) {
    stored_(position, parse);
  }
  return data;
}

void Archive::ClearLog(HeldEvents& held) {
  for (const Position position : held.TakeReleased()) copies_.erase(position);
  for (const Batch& batch : log_.pending()) {
    batch.ForEach(0, [&](const Record& record) {
      if (held.positions().contains(record.position)) copies_[record.position] = record.event;
      return true;
    });
  }
  log_.ClearPending();
}

}  // namespace shardwire::watch
