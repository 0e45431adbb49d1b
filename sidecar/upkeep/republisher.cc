#include "upkeep/republisher.h"

#include "base/limits.h"
#include "base/status.h"
#include "event/own_kinds.h"

namespace shardwire::upkeep {

void Republisher::Start(std::vector<kafka::LiveKey> in_kafka) {
  in_kafka_ = std::move(in_kafka);
  next_ = 1;
  through_ = log_.last().position;
  copies_ = pruned_ = 0;
}

void Republisher::Prune(const kafka::LiveKey& found) {
  Route route = Record{.topic = found.topic, .key = found.key, .tombstone = true}.route();
  route.origin = Origin::kTombstone;
  const std::optional<bool> held = watch::Holds(state_, route);
  if (!held || (*held && !found.misplaced)) return;
  log_.Append(route, Cat(found.partition));
  // The copy of what is held must come after its tombstone, however new it is.
  through_ = last_copy_ = log_.last().position;
  ++pruned_;
}

absl::StatusOr<bool> Republisher::Step(Position delivered) {
  constexpr int kEventsPerStep = 1000;
  // Copies do not count towards the journal's size, so only a few may wait in it.
  if (last_copy_ - delivered > Position{10} * kEventsPerStep) return false;
  if (!in_kafka_.empty()) {
    for (int left = kEventsPerStep; left > 0 && !in_kafka_.empty(); --left, in_kafka_.pop_back()) {
      Prune(in_kafka_.back());
    }
    return true;
  }
  if (next_ > through_) return false;
  const auto copy = [this](const Record& record) {
    // A website would mail an alert again.
    if (record.topic == kAlertRaised.topic || !record.is_event()) return;
    Route route = record.route();
    route.origin = Origin::kCopy;
    log_.Append(route, record.event);
    last_copy_ = log_.last().position;
    ++copies_;
  };
  reader_.DropCache();
  const absl::btree_set<Position>& held = state_.held().positions();
  auto at = held.lower_bound(next_);
  for (int read = 0; read < kEventsPerStep && log_.pending_bytes() < kMiB / 2; ++read, ++at) {
    if (at == held.end() || *at > through_) {
      next_ = through_ + 1;
      break;
    }
    SW_TRY(reader_.ReadOne(*at, copy).status());
    next_ = *at + 1;
  }
  return true;
}

}  // namespace shardwire::upkeep
