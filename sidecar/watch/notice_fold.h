// How events change what each account of a shard has been told, and has yet to be.
#pragma once

#include "watch/state.h"

namespace shardwire::watch {

class NoticeFold {
 public:
  NoticeFold(State& state, ShardState& shard)
      : state_(state), shard_(shard), settings_(state.settings().notices) {}

  // A raise or an update.
  void OnAlert(const Fact& fact, const AlertKey& key, Alert& alert);
  // Of an alert that was listed. It may leave an outcome.
  void OnClear(const Fact& fact, const AlertKey& key, News news, catalog::Things::RuleOf of);
  void OnUnlisted(const Word& acct, Instant now) { Changed(acct, Change::kOutdates, now); }
  void OnNotice(const Fact& fact);
  // A thing has appeared, perhaps because a rollback has brought it back.
  void OnAppeared(const AlertKey& outcome);
  // The shard states a doubtful thing again, so its news may go out.
  void OnRestated(const AlertKey& key, bool in_sweep);
  // The item counts as never told, since it may have stopped being true before anybody was.
  void OnNewsDoubted(const Fact& note);
  void OnAccountRemoved(const Word& acct);
  void OnLoss();
  void OnClockMoved();
  void OnClockWentBack(Instant now);

  // Leaves no trace, and sends no last notice.
  void Erase(const Word& acct);
  // Of an alert from before there were notices.
  void Adopt(const AlertKey& key);

 private:
  void Wake(const Word& acct, Date at);
  void DropItems(const Word& acct);
  void EndQuiet(const Word& acct);
  enum class Change { kAdds, kOutdates };
  void Changed(const Word& acct, Change change, Instant now);

  State& state_;
  ShardState& shard_;
  const AlertSettings::Notices& settings_;
};

}  // namespace shardwire::watch
