// The output that keeps the search index in step with the vendors.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "os/clock.h"
#include "outputs/feed.h"
#include "outputs/market/index.h"
#include "outputs/output.h"
#include "watch/state.h"

namespace shardwire::market {

inline constexpr const char* kOutputName = "market";

// What the output and the searches share. Any thread may use it.
class Market {
 public:
  // absl::FailedPreconditionError while the index is being built: a part must not pass for all.
  absl::StatusOr<Found> Find(const Search& search);

 private:
  friend class Indexer;

  FairMutex mutex_;
  std::unique_ptr<Index> index_;
  bool whole_ = false;
};

class Indexer final : public outputs::Output {
 public:
  // Vendors are listed and removed on `topics`.
  Indexer(Market& market, outputs::Feed& feed, const watch::State& state, std::string data_dir,
          std::set<std::string, std::less<>> topics, Clock& clock)
      : market_(market),
        feed_(feed),
        state_(state),
        data_dir_(std::move(data_dir)),
        topics_(std::move(topics)),
        clock_(clock) {}
  ~Indexer() override;

  absl::StatusOr<Progress> Deliver(bool stopping) override;

 private:
  enum class Stage { kStarting, kOutdated, kFilling, kFollowing };

  absl::Status Advance(bool stopping);
  absl::Status Reopen();
  absl::Status StartAnew();
  absl::Status FillSome();
  absl::Status FollowSome();
  absl::Status Take(const Record& record);
  absl::Status WithIndex(absl::FunctionRef<absl::Status(Index&)> use);
  void Install(std::unique_ptr<Index> index);

  Market& market_;
  outputs::Feed& feed_;
  const watch::State& state_;
  const std::string data_dir_;
  const std::set<std::string, std::less<>> topics_;
  Clock& clock_;
  watch::FactReader reader_;
  Stage stage_ = Stage::kStarting;
  std::vector<Position> to_fill_;  // The last comes first.
  Position whole_at_ = 0;          // Searches wait until it has followed this far.
  bool changed_ = false;
  absl::Status failure_;
  Millis retry_at_{};
};

}  // namespace shardwire::market
