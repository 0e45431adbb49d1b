// The state of every shard: a fold over the journal's events.
//
// Apply never decides anything. Alerts that were announced are events too, so replaying the journal
// restores what was promised even where a rule or a threshold has changed since.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "base/shared.h"
#include "config/alert_settings.h"
#include "rules/shard_state.h"

namespace shardwire::rules {

// The events that the state points at: the latest of each house, vendor, standing alert and notice.
// They must outlive the journal's retention.
class HeldEvents {
 public:
  // Points `slot` at another event; 0 is none.
  void Move(Position& slot, Position to) {
    if (slot != 0 && positions_.erase(slot) > 0) released_.push_back(slot);
    if (to != 0) positions_.insert(positions_.end(), to);
    slot = to;
  }
  const absl::btree_set<Position>& positions() const { return positions_; }
  std::vector<Position> TakeReleased() { return std::exchange(released_, {}); }

 private:
  absl::btree_set<Position> positions_;
  std::vector<Position> released_;
};

// What belongs to no one shard.
struct Records {
  std::deque<Position> rejections;  // The latest few, newest first.
  std::optional<Instant> lost_at;   // When events were last found lost, or a backup was restored,
  std::string loss;                 // and what happened, in words.
  bool erasing = false;             // An erasure has begun, and has not ended.

  static void Members(auto& self, auto& archive) {
    archive(1, self.rejections)(2, self.lost_at)(3, self.loss)(4, self.erasing);
  }
};

class State {
 public:
  using Shards = std::map<std::string, ShardState, std::less<>>;

  using Rosters = std::map<std::string, Roster, std::less<>>;

  explicit State(AlertSettings settings) : settings_(std::move(settings)) {}

  void Apply(const Fact& fact);

  const AlertSettings& settings() const { return settings_; }
  const Shards& shards() const { return shards_; }
  Shards& shards() { return shards_; }
  // Makes it where it is new.
  ShardState& Shard(std::string_view name);
  // Forgotten shards have one too.
  const Rosters& rosters() const { return rosters_; }
  Rosters& rosters() { return rosters_; }
  // Before anything is loaded or applied.
  void set_upgraded_at(Position position) { upgraded_at_ = position; }
  const Records& records() const { return records_; }
  Records& records() { return records_; }
  HeldEvents& held() { return held_; }
  // The last event that was applied. It may have yet to be committed.
  Position applied() const { return applied_; }
  // The intake thread holds it to change the state, and any other thread to read it.
  FairMutex& mutex() const { return mutex_; }

 private:
  void MoveClock(ShardState& shard, const Fact& fact);
  void ApplyListing(ShardState& shard, const Fact& fact);
  void ApplyRemoval(ShardState& shard, const Fact& fact);
  void ApplyAlert(ShardState& shard, const Fact& fact);
  void ApplyPropertyAlert(ShardState& shard, const Fact& fact, Alert alert);
  void ApplyLoginAlert(ShardState& shard, const Fact& fact, Alert alert);
  void Keep(ShardState& shard, const Route& route, Position position);
  void NoteOwner(ShardState& shard, const Fact& fact) const;
  void StartAnew(ShardState& shard, const std::string& acct);
  void Forget(ShardState& shard, Holdings& holdings, Serial serial);
  void ApplyNote(const Fact& fact);
  void ApplyCarriedOwner(const Fact& fact);
  void ApplyErasure(const Fact& fact);
  // With no account, everybody's.
  void EraseAccount(ShardState& shard, std::optional<std::string_view> acct);

  AlertSettings settings_;
  Shards shards_;
  Rosters rosters_;
  Position upgraded_at_ = 0;
  HeldEvents held_;
  Position applied_ = 0;
  mutable FairMutex mutex_;
  Records records_;
};

}  // namespace shardwire::rules
