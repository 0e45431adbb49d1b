#include "outputs/market/market.h"

#include <algorithm>

#include "event/own_kinds.h"
#include "watch/queries.h"

namespace shardwire::market {
namespace {

constexpr int kListingsPerRound = 200;
constexpr int kEventsPerRound = 20'000;
// Building takes seconds and room, which a full disk should not be asked for all the time.
constexpr std::chrono::seconds kBetweenBuilds(30);

}  // namespace

absl::StatusOr<Found> Market::Find(const Search& search) {
  const std::lock_guard lock(mutex_);
  if (whole_) {
    absl::StatusOr<Found> found = index_->Find(search);
    if (found.ok()) return found;
    log::Warning("the market's index is built again: ", found.status().message());
    whole_ = false;
    index_.reset();
  }
  return absl::FailedPreconditionError("the market's index is being built; try again shortly");
}

Indexer::~Indexer() {
  const std::lock_guard lock(market_.mutex_);
  const absl::StatusOr<Cursor> cursor = feed_.reader().CursorAt(feed_.cursor());
  // With no seal, the next start builds it again.
  if (std::exchange(market_.whole_, false) && cursor.ok())
    Index::Close(std::move(market_.index_), cursor->ToString()).IgnoreError();
}

absl::StatusOr<outputs::Output::Progress> Indexer::Deliver(bool stopping) {
  if (clock_.Read().uptime < retry_at_) return failure_;
  const absl::Status status = Advance(stopping);
  if (!status.ok()) {
    Install(nullptr);
    Index::Delete(data_dir_);
    // What fails while it is built will most likely fail again.
    const bool was_built = std::exchange(stage_, Stage::kOutdated) == Stage::kFollowing;
    if (!absl::IsOutOfRange(status) && !absl::IsAborted(status)) {
      if (!was_built) retry_at_ = clock_.Read().uptime + kBetweenBuilds;
      return failure_ = Failure(status.message());  // Never fatal: all else works with no index.
    }
  }
  if (stage_ != Stage::kFollowing || feed_.cursor() < feed_.end()) feed_.wakeup().Notify();
  return stage_ == Stage::kFollowing ? Progress::kWell : Progress::kOnTrial;
}

absl::Status Indexer::Advance(bool stopping) {
  if (stopping && stage_ != Stage::kFollowing) {
    feed_.Confirm(feed_.end());
    return absl::OkStatus();
  }
  switch (stage_) {
    case Stage::kStarting:
      return Reopen().ok() ? absl::OkStatus() : StartAnew();
    case Stage::kOutdated:
      return StartAnew();
    case Stage::kFilling:
      SW_TRY(FillSome());
      break;
    case Stage::kFollowing:
      SW_TRY(FollowSome());
      break;
  }
  return WithIndex([this](Index& index) {
    if (stage_ == Stage::kFollowing && feed_.cursor() >= whole_at_) market_.whole_ = true;
    return std::exchange(changed_, false) ? index.Flush() : absl::OkStatus();
  });
}

absl::Status Indexer::Reopen() {
  std::string cursor;
  SW_ASSIGN(std::unique_ptr<Index> index, Index::Reopen(data_dir_, cursor));
  SW_ASSIGN(const Position position, feed_.reader().Resolve(cursor));
  feed_.Confirm(position);
  Install(std::move(index));
  whole_at_ = feed_.end();
  stage_ = Stage::kFollowing;
  return absl::OkStatus();
}

absl::Status Indexer::StartAnew() {
  Install(nullptr);
  SW_ASSIGN(std::unique_ptr<Index> index, Index::Create(data_dir_));
  Install(std::move(index));
  // The state is at least as new as this place, and the events after it put right the difference.
  feed_.Confirm(feed_.end());
  SW_ASSIGN(const auto vendors, watch::Select(state_, {.what = watch::StateQuery::What::kThings,
                                                       .limit = SIZE_MAX,
                                                       .thing = "vendors"}));
  whole_at_ = feed_.end();
  to_fill_.clear();
  for (const watch::Selected& vendor : vendors) to_fill_.push_back(vendor.position);
  std::ranges::sort(to_fill_, std::greater());
  feed_.reader().DropCache();
  stage_ = Stage::kFilling;
  return absl::OkStatus();
}

absl::Status Indexer::FillSome() {
  for (int left = kListingsPerRound; left > 0 && !to_fill_.empty(); --left, to_fill_.pop_back()) {
    absl::Status taken;
    SW_TRY(feed_.reader()
               .ReadOne(to_fill_.back(), [&](const Record& record) { taken = Take(record); })
               .status());
    SW_TRY(taken);
  }
  if (to_fill_.empty()) stage_ = Stage::kFollowing;
  return absl::OkStatus();
}

absl::Status Indexer::FollowSome() {
  absl::Status taken;
  int left = kEventsPerRound;
  SW_TRY(feed_.Scan(feed_.cursor(), [&](const Record& record) {
    const bool is_vendors = topics_.contains(record.topic);
    if (is_vendors || record.origin == Origin::kNote ||
        (record.tombstone && record.topic == kNoticesTopic))
      taken = Take(record);
    feed_.Confirm(record.position);
    left -= is_vendors ? kEventsPerRound / kListingsPerRound : 1;
    return taken.ok() && left > 0;
  }));
  return taken;
}

absl::Status Indexer::Take(const Record& record) {
  using Type = watch::Fact::Type;
  const watch::Fact fact = reader_.Read(record);
  // Only a new file is sure to hold no trace of what was erased.
  if (fact.type == Type::kErased || fact.type == Type::kLoss) return absl::AbortedError("");
  const std::optional<Serial> serial = ParseSerial(fact.data.Text("serial"));
  const bool is_listing = record.type() == "vendor.listing";
  if (!serial || !record.is_event() || (!is_listing && record.type() != "vendor.removed"))
    return absl::OkStatus();
  changed_ = true;
  return WithIndex([&](Index& index) {
    return index.Put(fact.shard, FormatSerial(*serial), is_listing ? fact.data : Fields());
  });
}

// The lock is held for one listing at a time, so that searches go on.
absl::Status Indexer::WithIndex(absl::FunctionRef<absl::Status(Index&)> use) {
  const std::lock_guard lock(market_.mutex_);
  if (!market_.index_) return absl::AbortedError("");  // A search has found it damaged.
  absl::Status status = use(*market_.index_);
  market_.whole_ = market_.whole_ && status.ok();
  return status;
}

void Indexer::Install(std::unique_ptr<Index> index) {
  const std::lock_guard lock(market_.mutex_);
  market_.whole_ = false;
  market_.index_ = std::move(index);
}

}  // namespace shardwire::market
