// How events change a shard's NoticeBook.
#pragma once

#include "rules/state.h"

namespace shardwire::rules {

class NoticeFold {
 public:
  NoticeFold(State& state, ShardState& shard)
      : book_(shard.notices),
        shard_(shard),
        held_(state.held()),
        settings_(state.settings().notices) {}

  void OnAlert(const Fact& fact, const Alert& alert);
  void OnNotice(const Fact& fact);
  // A house or vendor has appeared, perhaps because a rollback has brought it back.
  void OnAppeared(Of of, Serial serial, const std::string& acct);
  // The shard states a doubtful house or vendor again, so its news may go out.
  void OnRestated(Of of, const Property& property);
  // The item counts as never told, since it may have stopped being true before anybody was.
  void OnNewsDoubted(const Fact& note);
  void OnAccountRemoved(const std::string& acct);
  void OnLoss();
  void OnClockMoved();
  void OnClockWentBack(Instant now);

  // The alert is gone, and had no clear.
  void Withdraw(const Alert& alert);
  // Leaves no trace, and sends no last notice.
  void Erase(const std::string& acct);
  void AdoptStandingAlerts();

 private:
  void OnClear(const Fact& fact, const ItemKey& key, const Alert& alert);
  void Wake(const Alert& alert, const News& news);
  void DropItems(const std::string& acct);
  void EndQuiet(const std::string& acct);
  enum class Change { kAdds, kOutdates };
  void Changed(const std::string& acct, Change change, Instant now);

  NoticeBook& book_;
  const ShardState& shard_;
  HeldEvents& held_;
  const AlertSettings::Notices& settings_;
};

}  // namespace shardwire::rules
