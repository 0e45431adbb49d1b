// When an account's notice goes out, and what it says.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/alert_settings.h"
#include "rules/shard_state.h"

namespace shardwire::rules {

const Alert& StandingAlert(const ShardState& shard, const ItemKey& key);
// Of a standing item. Absent where it has no news waiting, or that news may go out.
std::optional<Doubt> WhyHeld(const ShardState& shard, const ItemKey& key, const News& news);

// When an item's news is to go out. Absent where it has none waiting.
std::optional<Instant> ReleaseTime(const NoticeBook& book, const Alert& alert, const News& news,
                                   const AlertSettings::Notices& settings);

// An account's notice as it would be now. It lives until the state changes.
class Draft {
 public:
  // The last notice of an account.
  static Draft Last(const ShardState& shard, const std::string& acct) { return {shard, acct}; }
  Draft(const ShardState& shard, const std::string& acct, const AlertSettings::Notices& settings);

  const std::string& acct() const { return acct_; }
  bool empty() const { return items_.empty(); }
  std::optional<Instant> release_at() const { return release_at_; }

  // With `news_at`, all waiting news that is not held goes out under that time.
  void Write(JsonWriter& json, std::optional<Instant> news_at);

 private:
  struct Item {
    const Alert* alert;
    const News* news;
    const Outcome* outcome = nullptr;
    bool held = false;
  };

  Draft(const ShardState& shard, const std::string& acct)
      : acct_(acct), owner_(shard.roster->owners.Find(acct)) {}

  std::string acct_;
  const Owner* owner_;
  std::vector<Item> items_;
  std::optional<Instant> release_at_;
};

}  // namespace shardwire::rules
