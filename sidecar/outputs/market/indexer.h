// The output that builds the market's index from the state, and keeps it in step with the vendors.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "outputs/feed.h"
#include "outputs/market/market.h"
#include "outputs/output.h"
#include "watch/state.h"

namespace shardwire::market {

class Indexer final : public outputs::Output {
 public:
  Indexer(Market& market, outputs::Feed& feed, const watch::State& state,
          const catalog::Things& things)
      : market_(market), feed_(feed), state_(state), things_(things) {}

  absl::StatusOr<Progress> Deliver(bool stopping) override;

 private:
  enum class Stage { kOutdated, kFilling, kFollowing };

  absl::Status StartAnew();
  absl::Status FillSome();
  absl::Status FollowSome();
  // Returns whether it took any work.
  bool Take(const Record& record);

  Market& market_;
  outputs::Feed& feed_;
  const watch::State& state_;
  const catalog::Things& things_;
  const catalog::Thing* const vendors_ = things_.Named("vendors");
  watch::FactReader reader_;
  Stage stage_ = Stage::kOutdated;
  std::vector<Position> to_fill_;           // The last comes first.
  std::set<std::string, std::less<>> off_;  // The shards whose vendors are turned off.
  Position whole_at_ = 0;                   // Searches wait until it has followed this far.
};

}  // namespace shardwire::market
