#include "intake/cleaner.h"

#include "base/status.h"

namespace shardwire::intake {
namespace {

absl::Status StillConnected(const std::string& shard) {
  return Failure("shard ", shard,
                 " is connected; stop it first, or it would send everything again");
}

}  // namespace

absl::StatusOr<CleanupProgress> Cleaner::Preview(const Cleanup& cleanup) const {
  if (stage_ != Stage::kIdle)
    return Failure("another clean-up is under way; try again when it is done");
  const bool forgetting = cleanup.acct.empty();
  const bool is_known = forgetting ? state_.shards().contains(cleanup.shard)
                                   : cleanup.shard.empty() || cleanup.announced_at ||
                                         state_.rosters().contains(cleanup.shard);
  if (!is_known) {
    return absl::NotFoundError(
        Cat("no shard is named \"", cleanup.shard, "\"; `shardwire shard list` shows the names"));
  }
  if (forgetting && intake_.sessions().Speaker(cleanup.shard) != nullptr)
    return StillConnected(cleanup.shard);
  CleanupProgress progress;
  const auto goes = [&](Serial, const rules::Property& one) {
    return forgetting || one.acct == cleanup.acct;
  };
  for (const auto& [name, shard] : state_.shards()) {
    if (!cleanup.shard.empty() && name != cleanup.shard) continue;
    progress.houses += std::ssize(shard.houses.table.KeysWhere(goes));
    progress.vendors += std::ssize(shard.vendors.table.KeysWhere(goes));
  }
  return progress;
}

absl::StatusOr<CleanupProgress> Cleaner::Start(const Cleanup& cleanup) {
  SW_ASSIGN(const CleanupProgress progress, Preview(cleanup));
  progress_.Exchange(progress);
  cleanup_ = cleanup;
  stage_ = cleanup.acct.empty() ? Stage::kForgetting : Stage::kAnnouncing;
  return progress;
}

bool Cleaner::Step(Instant now) {
  if (stage_ == Stage::kIdle) return false;
  const Stage before = stage_;
  const absl::StatusOr<Stage> next = Advance(now);
  stage_ = next.value_or(Stage::kIdle);
  progress_.With([&](CleanupProgress& progress) {
    progress.done = next.ok() && stage_ == Stage::kIdle;
    if (!next.ok()) {
      progress.failure =
          Cat(next.status().message(), absl::IsDataLoss(next.status())
                                           ? "; stop the sidecar, and run `shardwire store repair`"
                                           : "");
    }
    progress.waits_for = before == Stage::kScrubbing && stage_ == before
                             ? "another program that reads the journal, such as `store export`"
                             : "";
    if (redactor_) progress.events = redactor_->changed();
  });
  if (stage_ == Stage::kIdle) redactor_.reset();
  return before != Stage::kScrubbing;
}

absl::StatusOr<Cleaner::Stage> Cleaner::Advance(Instant now) {
  switch (stage_) {
    case Stage::kForgetting: {
      if (intake_.sessions().Speaker(cleanup_.shard) != nullptr)
        return StillConnected(cleanup_.shard);
      const std::lock_guard lock(state_.mutex());
      if (!intake_.processor().ForgetSome(cleanup_.shard, now)) return stage_;
      intake_.sessions().Forget(cleanup_.shard);
      return Stage::kFinishing;
    }
    case Stage::kAnnouncing: {
      const std::lock_guard lock(state_.mutex());
      // A forgotten shard still has its roster, and websites may still have its accounts.
      for (const auto& [name, roster] : state_.rosters()) {
        if (cleanup_.shard.empty() || name == cleanup_.shard)
          intake_.processor().Erase(name, cleanup_.acct, now, cleanup_.announced_at);
      }
      checkpointer_.Cover(through_ = std::max(state_.applied(), journal_.last().position));
      rewritten_ = 0;
      redactor_.emplace(cleanup_.acct, cleanup_.shard);
      return Stage::kSaving;
    }
    case Stage::kSaving:
      return journal_.checkpoint() >= through_ ? Stage::kRewriting : stage_;
    case Stage::kRewriting:
      SW_TRY(journal_.RewriteStep(rewritten_, through_, [this](const Record& record, Batch& out) {
        redactor_->Edit(record, out);
      }));
      renewal_ = {};
      return rewritten_ < through_ ? stage_ : Stage::kRenewing;
    case Stage::kRenewing:
      SW_TRY(journal_.RenewStep(renewal_));
      return renewal_.done() ? Stage::kScrubbing : stage_;
    case Stage::kScrubbing: {
      if (!journal_.Scrub()) return stage_;
      const std::lock_guard lock(state_.mutex());
      intake_.processor().EndErasure(now);
      return Stage::kFinishing;
    }
    case Stage::kFinishing:  // The last step is committed by now.
    case Stage::kIdle:
      break;
  }
  return Stage::kIdle;
}

}  // namespace shardwire::intake
