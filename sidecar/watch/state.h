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
#include "watch/shard_state.h"

namespace shardwire::watch {

// The events that the state points at: the latest of each thing, standing alert and notice.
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
  std::string things;               // As they were last recorded, if they ever were,
  Position things_at = 0;           // and where.

  static void Members(auto& self, auto& archive) {
    archive(1, self.rejections)(2, self.lost_at)(3, self.loss)(4, self.erasing)(5, self.things)(
        6, self.things_at);
  }
};

// Is told within the state's lock, so it can change in the same commit.
class AccountWatcher {
 public:
  virtual ~AccountWatcher() = default;
  virtual void OnNotice(std::string_view shard, const Word& acct) = 0;
  // Its owner is gone. With no account, the shard is forgotten.
  virtual void OnEnded(std::string_view shard, const std::optional<Word>& acct) = 0;
  virtual void OnErased(std::string_view shard, const Word& acct) = 0;
};

class State {
 public:
  using Shards = std::map<std::string, ShardState, std::less<>>;

  using Rosters = std::map<std::string, Roster, std::less<>>;

  // `things` serve unless the journal has recorded others.
  State(AlertSettings settings, std::shared_ptr<const catalog::Things> things)
      : settings_(std::move(settings)), own_things_(things), things_(std::move(things)) {}

  void Apply(const Fact& fact);
  void Apply(const Record& record) { Apply(facts_.Read(record, *things_)); }

  // The intake thread changes the state within this, and any other thread reads it.
  template <typename Use>
  auto Locked(Use use) const {
    const std::lock_guard lock(mutex_);
    return use();
  }

  const AlertSettings& settings() const { return settings_; }
  const catalog::Things& things() const { return *things_; }
  const catalog::Things& own_things() const { return *own_things_; }
  // After the records have changed, or a checkpoint is loaded.
  void UseRecordedThings();
  const Shards& shards() const { return shards_; }
  Shards& shards() { return shards_; }
  // Makes it where it is new.
  ShardState& Shard(std::string_view name);
  // Forgotten shards have one too.
  const Rosters& rosters() const { return rosters_; }
  Rosters& rosters() { return rosters_; }
  // Before anything is loaded or applied.
  void set_upgraded_at(Position position) { upgraded_at_ = position; }
  // Once start-up has applied the stored events, whose effects the watcher has stored too.
  void set_watcher(AccountWatcher* watcher) { watcher_ = watcher; }
  const Records& records() const { return records_; }
  Records& records() { return records_; }
  HeldEvents& held() { return held_; }
  // The last event that was applied. It may have yet to be committed.
  Position applied() const { return applied_; }

 private:
  void MoveClock(ShardState& shard, const Fact& fact);
  void NoteOwner(ShardState& shard, const Fact& fact);
  void StartAnew(ShardState& shard, const Fact& removal);
  void ApplyNote(const Fact& fact);
  void ApplyCarriedOwner(const Fact& fact);
  // With no account, everybody's.
  void EraseAccount(ShardState& shard, const std::optional<Word>& acct);

  AlertSettings settings_;
  std::shared_ptr<const catalog::Things> own_things_;
  std::shared_ptr<const catalog::Things> things_;
  FactReader facts_;
  Shards shards_;
  Rosters rosters_;
  Position upgraded_at_ = 0;
  AccountWatcher* watcher_ = nullptr;
  HeldEvents held_;
  Position applied_ = 0;
  mutable FairMutex mutex_;
  Records records_;
};

}  // namespace shardwire::watch
