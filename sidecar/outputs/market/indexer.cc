#include "outputs/market/indexer.h"

#include <algorithm>

#include "base/status.h"
#include "event/own_kinds.h"
#include "watch/queries.h"

namespace shardwire::market {
namespace {

// A round holds the lock, so searches wait for it.
constexpr int kListingsPerRound = 40;
constexpr int kEventsPerRound = 20'000;

}  // namespace

absl::StatusOr<outputs::Output::Progress> Indexer::Deliver(bool stopping) {
  if (stopping) {
    feed_.Confirm(feed_.end());
    return Progress::kWell;
  }
  const std::lock_guard lock(market_.mutex_);
  const absl::Status status = stage_ == Stage::kOutdated  ? StartAnew()
                              : stage_ == Stage::kFilling ? FillSome()
                                                          : FollowSome();
  if (!status.ok()) stage_ = Stage::kOutdated;
  market_.whole_ = stage_ == Stage::kFollowing && feed_.cursor() >= whole_at_;
  // Never fatal: all else works with no index.
  if (!status.ok() && !absl::IsOutOfRange(status)) return Failure(status.message());
  if (!market_.whole_ || feed_.cursor() < feed_.end()) feed_.wakeup().Notify();
  return stage_ == Stage::kFollowing ? Progress::kWell : Progress::kOnTrial;
}

absl::Status Indexer::StartAnew() {
  market_.index_ = std::make_unique<Index>();
  // The state is at least as new as this place, and the events after it put right the difference.
  feed_.Confirm(feed_.end());
  SW_ASSIGN(const auto vendors, watch::Select(state_, {.what = watch::StateQuery::What::kThings,
                                                       .limit = SIZE_MAX,
                                                       .thing = "vendors",
                                                       .only_current = true}));
  off_.clear();
  state_.Locked([this] {
    for (const auto& [name, shard] : state_.shards()) {
      const auto vendors_of = shard.holdings.find(Symbol("vendors"));
      if (vendors_of != shard.holdings.end() && vendors_of->second.is_off) off_.insert(name);
    }
  });
  whole_at_ = feed_.end();
  to_fill_.clear();
  for (const watch::Selected& vendor : vendors) to_fill_.push_back(vendor.position);
  std::ranges::sort(to_fill_, std::greater());
  feed_.reader().DropCache();
  stage_ = Stage::kFilling;
  return absl::OkStatus();
}

absl::Status Indexer::FillSome() {
  const auto take = [this](const Record& record) { Take(record); };
  for (int left = kListingsPerRound; left > 0 && !to_fill_.empty(); --left, to_fill_.pop_back())
    SW_TRY(feed_.reader().ReadOne(to_fill_.back(), take).status());
  if (!to_fill_.empty()) return absl::OkStatus();
  feed_.reader().DropCache();
  stage_ = Stage::kFollowing;
  return absl::OkStatus();
}

absl::Status Indexer::FollowSome() {
  int left = kEventsPerRound;
  return feed_.Scan(feed_.cursor(), [&](const Record& record) {
    left -= Take(record) ? kEventsPerRound / kListingsPerRound : 1;
    feed_.Confirm(record.position);
    return left > 0;
  });
}

bool Indexer::Take(const Record& record) {
  if (vendors_ == nullptr || record.origin == Origin::kCopy || record.origin == Origin::kGuestFrame)
    return false;
  Index& index = *market_.index_;
  const std::string_view type = record.type();
  if (type == vendors_->removed || (record.tombstone && record.topic == vendors_->topic)) {
    index.Put(record.key, 0, {});
    return true;
  }
  if (type != vendors_->listed && type != kFrameRejected.name && type != "server.hello" &&
      type != "server.options")
    return false;
  const watch::Fact fact = reader_.Read(record, things_);
  if (fact.thing == vendors_ && !fact.key.empty()) {
    const bool is_public = fact.type == watch::Fact::Type::kListing && !off_.contains(fact.shard);
    index.Put(Cat(fact.shard, "/", fact.key.view()), record.position,
              is_public ? fact.data : Fields());
  } else if (const std::optional<bool> sends = fact.Sends(vendors_->name); sends == true) {
    off_.erase(Cat(fact.shard));
  } else if (sends == false) {
    off_.emplace(fact.shard);
    index.RemoveShard(fact.shard);
  }
  return true;
}

}  // namespace shardwire::market
