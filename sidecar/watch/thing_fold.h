// How events change a shard's things, their sweeps and its alerts.
#pragma once

#include "watch/state.h"

namespace shardwire::watch {

class ThingFold {
 public:
  ThingFold(State& state, ShardState& shard) : state_(state), shard_(shard) {}

  // A listing, a removal, a rejection of either, or an end of a sweep.
  void OnThing(const Fact& fact);
  // An event of a compacted topic that is of no thing.
  // By an amended event, or a tombstone alone.
  void OnReplaced(const Route& route, Position position);
  void OnUnwatched(const Route& route, Position position);
  void OnAlert(const Fact& fact);
  void OnUnwarnedOutcome(const Fact& note);
  void OnClockWentBack(Instant now);
  void OnThingsChanged();

  // These leave no trace, and cause no clear.
  void Forget(Holdings& holdings, const Word& key);
  void Withdraw(const AlertKey& key);

 private:
  void OnListing(Holdings& holdings, const Fact& fact);
  void OnRemoval(Holdings& holdings, const Fact& fact);
  AlertKey KeyOf(const Fact& alert, const catalog::Thing* thing) const;
  void OnClear(const Fact& fact, const AlertKey& key, catalog::Things::RuleOf of);
  void WithdrawAlerts(Entity& entity, const Word& key);

  State& state_;
  ShardState& shard_;
};

}  // namespace shardwire::watch
