#include "upkeep/cleaner.h"

#include "base/status.h"
#include "event/own_kinds.h"

namespace shardwire::upkeep {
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
  const bool is_known = forgetting ? parts_.state.shards().contains(cleanup.shard)
                                   : cleanup.shard.empty() || cleanup.announced_at ||
                                         parts_.state.rosters().contains(cleanup.shard);
  if (!is_known) {
    return absl::NotFoundError(
        Cat("no shard is named \"", cleanup.shard, "\"; `shardwire shard list` shows the names"));
  }
  if (forgetting && parts_.sessions.Speaker(cleanup.shard) != nullptr)
    return StillConnected(cleanup.shard);
  CleanupProgress progress;
  const auto goes = [&](const Word&, const watch::Entity& one) {
    return forgetting || one.acct.view() == cleanup.acct;
  };
  for (const catalog::Thing& thing : parts_.state.things().all) {
    std::int64_t& count = progress.things[thing.name];
    for (const auto& [name, shard] : parts_.state.shards()) {
      if ((cleanup.shard.empty() || name == cleanup.shard) && shard.holdings.contains(thing.name))
        count += std::ssize(shard.holdings.at(thing.name).table.KeysWhere(goes));
    }
  }
  return progress;
}

absl::StatusOr<CleanupProgress> Cleaner::Start(const Cleanup& cleanup) {
  SW_ASSIGN(const CleanupProgress progress, Preview(cleanup));
  progress_.Exchange(progress);
  cleanup_ = cleanup;
  stage_ = cleanup.acct.empty() ? Stage::kForgetting : Stage::kAmending;
  amended_ = 0;
  through_ = parts_.journal.last().position;
  if (stage_ == Stage::kAmending)
    redactor_.emplace(cleanup_.acct, cleanup_.shard, parts_.catalog, parts_.state.things());
  return progress;
}

bool Cleaner::Step(Instant now) {
  if (stage_ == Stage::kIdle) return false;
  const Stage before = stage_;
  const absl::StatusOr<Stage> next = stage_ <= Stage::kAmending || stage_ == Stage::kEnding
                                         ? parts_.state.Locked([&] { return Advance(now); })
                                         : Advance(now);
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
  return before != Stage::kScrubbing || stage_ != before;
}

absl::StatusOr<bool> Cleaner::AmendSome() {
  constexpr Position kEventsPerStep = 300;
  const auto amend = [this](Record record) {
    const bool is_notice = record.topic == kNoticesTopic;
    if (!record.kept && !is_notice && parts_.state.things().OfKind(record.type()) == nullptr)
      return;
    const std::optional<std::string> redacted = redactor_->Redacted(record);
    // The account's own notice goes with `account.erased`.
    if (!redacted || (is_notice && redacted->empty())) return;
    record.event = *redacted;
    parts_.processor.Amend(record);
  };
  parts_.reader.DropCache();
  const Position end = parts_.journal.last().position;
  const absl::btree_set<Position>& held = parts_.state.held().positions();
  // It must gain on the frames that keep coming.
  for (Position left = kEventsPerStep + end - std::exchange(through_, end); left > 0; --left) {
    const auto next = held.upper_bound(amended_);
    if (next == held.end() || *next > end) return true;
    SW_TRY(parts_.reader.ReadOne(amended_ = *next, amend).status());
  }
  return false;
}

absl::StatusOr<Cleaner::Stage> Cleaner::Advance(Instant now) {
  switch (stage_) {
    case Stage::kForgetting: {
      if (parts_.sessions.Speaker(cleanup_.shard) != nullptr) return StillConnected(cleanup_.shard);
      if (!parts_.processor.ForgetSome(cleanup_.shard, now)) return stage_;
      parts_.sessions.Forget(cleanup_.shard);
      return Stage::kFinishing;
    }
    case Stage::kAmending: {
      SW_ASSIGN(const bool amended_all, AmendSome());
      if (!amended_all) return stage_;
      // A forgotten shard still has its roster, and websites may still have its accounts.
      for (const auto& [name, roster] : parts_.state.rosters()) {
        if (cleanup_.shard.empty() || name == cleanup_.shard)
          parts_.processor.Erase(name, cleanup_.acct, now, cleanup_.announced_at);
      }
      parts_.checkpointer.Cover(
          through_ = std::max(parts_.state.applied(), parts_.journal.last().position));
      rewritten_ = 0;
      return Stage::kSaving;
    }
    case Stage::kSaving:
      return parts_.journal.checkpoint() >= through_ ? Stage::kRewriting : stage_;
    case Stage::kRewriting:
      SW_TRY(parts_.journal.RewriteStep(
          rewritten_, through_,
          [this](const Record& record, Batch& out) { redactor_->Edit(record, out); }));
      parts_.state.Locked([this] {
        redactor_->TakeKeyless().ForEach(0, [this](const Record& tombstone) {
          if (parts_.state.shards().contains(tombstone.shard())) parts_.processor.Amend(tombstone);
          return true;
        });
      });
      renewal_ = {};
      return rewritten_ < through_ ? stage_ : Stage::kRenewing;
    case Stage::kRenewing:
      SW_TRY(parts_.journal.RenewStep(renewal_));
      return renewal_.done() ? Stage::kScrubbing : stage_;
    case Stage::kScrubbing:
      return parts_.journal.Scrub() ? Stage::kEnding : stage_;
    case Stage::kEnding:
      parts_.reader.DropCache();
      parts_.processor.Note("", NoteText(kErasureDoneNote, now));
      return Stage::kFinishing;
    case Stage::kFinishing:  // The last step is committed by now.
    case Stage::kIdle:
      break;
  }
  return Stage::kIdle;
}

}  // namespace shardwire::upkeep
