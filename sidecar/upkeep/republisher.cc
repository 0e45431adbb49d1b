#include "upkeep/republisher.h"

#include "base/limits.h"
#include "base/status.h"
#include "event/own_kinds.h"

namespace shardwire::upkeep {

void Republisher::Start(outputs::Errand errand) {
  errand_ = std::move(errand);
  next_ = 1;
  through_ = errand_.copy_through.empty() ? 0 : log_.last().position;
  copies_ = pruned_ = 0;
}

absl::Status Republisher::Prune(const outputs::Errand::Key& found) {
  Route route = Record{.topic = found.topic, .key = found.key, .tombstone = true}.route();
  route.origin = Origin::kTombstone;
  // Other sidecars may feed the topic too.
  if (!found.is_ours && !state_.shards().contains(route.shard)) return absl::OkStatus();
  const std::optional<Position> held = watch::HeldFor(state_, route);
  bool stays = !held;
  if (held > 0) {  // A repair may have lost it.
    SW_TRY(
        reader_.ReadOne(*held, [&stays](const Record& one) { stays = one.is_event(); }).status());
  }
  if (stays) return absl::OkStatus();
  log_.Append(route, "");
  last_copy_ = log_.last().position;
  ++pruned_;
  return absl::OkStatus();
}

absl::StatusOr<bool> Republisher::Step(Position delivered) {
  constexpr int kEventsPerStep = 1000;
  constexpr int kKeysPerStep = 200;  // Their events lie far apart.
  // Copies do not count towards the journal's size, so only a few may wait in it.
  if (has_appended_all() || last_copy_ - delivered > Position{10} * kEventsPerStep) return false;
  reader_.DropCache();
  if (!errand_.found.empty()) {
    for (int left = kKeysPerStep; left > 0 && !errand_.found.empty(); --left) {
      SW_TRY(Prune(errand_.found.back()));
      errand_.found.pop_back();
    }
    return true;
  }
  const auto copy = [this](const Record& record) {
    const auto wanted = errand_.copy_through.find(record.topic);
    // A website would mail an alert again.
    if (wanted == errand_.copy_through.end() || record.position > wanted->second ||
        record.topic == kAlertRaised.topic || !record.is_event())
      return;
    Route route = record.route();
    route.origin = Origin::kCopy;
    log_.Append(route, record.event);
    last_copy_ = log_.last().position;
    ++copies_;
  };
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
