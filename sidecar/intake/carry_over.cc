#include "intake/carry_over.h"

#include <set>

#include "base/status.h"
#include "intake/loop.h"
#include "intake/old_journal.h"
#include "os/clock.h"
#include "rules/notices.h"

namespace shardwire::intake {
namespace {

// Appends what the new state lacks of one shard.
class Heir {
 public:
  Heir(rules::State& state, rules::Processor& processor, const std::string& name)
      : processor_(processor),
        name_(name),
        roster_(state.rosters()[name]),
        shard_(state.shards().contains(name) ? &state.Shard(name) : nullptr),
        now_(shard_ != nullptr && shard_->clock != Instant() ? shard_->clock : Now()) {}

  void TakeOwner(const std::string& acct, const rules::Owner& old) {
    const rules::Owner* const found = roster_.owners.Find(acct);
    rules::Owner own;
    if (found != nullptr) own = *found;
    const bool was_removed = old.removed_at > own.removed_at;
    if (!was_removed && (old.removed_at < own.removed_at || old.created <= own.created)) return;
    // A journal that began empty never knew the earlier owner, so it told nobody.
    if (!was_removed && shard_ != nullptr && roster_.CreatedOf(acct))
      processor_.ReplaceOwner(*shard_, acct, now_);
    const bool starts_anew =
        was_removed && (old.gone || !old.created || old.created != own.created);
    const auto note = [&](bool ends_owner) {
      processor_.Note(name_, NoteText(kOwnerCarriedNote, now_, [&](JsonWriter& json) {
                        json.Field("acct", acct);
                        if (ends_owner) json.Field("startsAnew", true);
                        if (!ends_owner)
                          json.Field("acctCreated", old.created).Field("removedAt", old.removed_at);
                        if (ends_owner || old.gone) json.Field("gone", true);
                      }));
    };
    if (starts_anew) {
      note(true);
      if (shard_ != nullptr) processor_.AfterRemoval(*shard_, acct, now_);
    }
    note(false);
  }

  void TakeNewsFloor(Instant floor) {
    if (floor > roster_.news_floor) processor_.Note(name_, NoteText(kNewsFloorNote, floor));
  }

  // A notice that a website never got is posted again, and must not tell what has ended since.
  // With no old state, nobody knows what that is.
  void DoubtOutdatedNews(const rules::ShardState* old,
                         const std::map<std::string, owed::Claims>& claims) {
    const auto is_outdated = [&](const rules::ItemKey& key, const rules::News& news) {
      if (!news.told_at || rules::IsLoginRule(key.rule)) return false;
      if (old == nullptr) {
        const Position notice = shard_->notices.notices.Find(key.acct)->position;
        return std::ranges::any_of(claims,
                                   [notice](const auto& one) { return one.second.Has(notice); });
      }
      if (old->notices.standing.Find(key) == nullptr) return true;
      const rules::Alert& told = rules::StandingAlert(*shard_, key);
      const rules::Alert& latest = rules::StandingAlert(*old, key);
      return told.level != latest.level || told.due_at != latest.due_at;
    };
    std::set<std::string> accounts;
    for (const rules::ItemKey& key : shard_->notices.standing.KeysWhere(is_outdated)) {
      processor_.Note(name_, NoteText(kNewsDoubtedNote, now_, [&key](JsonWriter& json) {
                        json.Field("acct", key.acct)
                            .Field("rule", rules::NameOf(key.rule))
                            .Field("serial", FormatSerial(key.serial));
                      }));
      accounts.insert(key.acct);
    }
    for (const std::string& acct : accounts) processor_.Restate(*shard_, acct, now_);
  }

 private:
  rules::Processor& processor_;
  const std::string& name_;
  const rules::Roster& roster_;
  rules::ShardState* const shard_;  // Null where it is forgotten, or came after the backup.
  const Instant now_;
};

void Inherit(const rules::State& old, rules::State& state, rules::Processor& processor,
             const std::map<std::string, owed::Claims>& claims) {
  for (const auto& [name, roster] : old.rosters()) {
    Heir heir(state, processor, name);
    roster.owners.ForEachFrom({}, [&heir](const std::string& acct, const rules::Owner& owner) {
      heir.TakeOwner(acct, owner);
      return true;
    });
    const auto shard = old.shards().find(name);
    heir.TakeNewsFloor(shard != old.shards().end() ? shard->second.LatestNews()
                                                   : roster.news_floor);
  }
  for (const auto& [name, unused] : state.shards()) {
    const auto shard = old.shards().find(name);
    Heir(state, processor, name)
        .DoubtOutdatedNews(shard != old.shards().end() ? &shard->second : nullptr, claims);
  }
}

absl::Status RunChores(Loop& loop) {
  do {
    SW_TRY(loop.Turn(nullptr));
    if (!loop.pause_reason().empty()) return Failure(loop.pause_reason());
  } while (!loop.cleaner().idle());
  return absl::OkStatus();
}

absl::Status EraseAgain(const Ending& erasure, Loop& loop) {
  SW_TRY(loop.cleaner().Start({erasure.shard, erasure.acct, erasure.time}).status());
  SW_TRY(RunChores(loop));
  const CleanupProgress progress = loop.cleaner().progress();
  return progress.done ? absl::OkStatus() : Failure(progress.failure);
}

}  // namespace

absl::Status CarryOver(config::Settings settings, const std::string& staging,
                       const std::string& old) {
  // These may not be the sidecar's settings, and with the rule off, known addresses would be wiped.
  settings.alerts.login_new_address = true;
  settings.data_dir = staging;
  const OldJournal replaced(old, settings.alerts);
  SW_ASSIGN(const Catalog catalog, Catalog::Load(settings.overlay));
  SW_ASSIGN(const auto folder, DataFolder::Open(settings));
  SW_ASSIGN(const store::OutputCursors cursors, folder->reader.Cursors());
  std::set<Ending> present;
  rules::FactReader facts;
  folder->reader.SalvageRecords([&](const Record& record) {
    if (std::optional<Ending> ending = Ending::In(record, facts))
      present.insert(*std::move(ending));
  });

  outputs::Outputs none;
  Loop loop(settings, catalog, "", *folder, none, SystemClock());
  std::set<Ending> erased = present;
  for (const OldJournal::Found& found : replaced.endings) {
    if (found.ending.is_erasure && erased.insert(found.ending).second)
      SW_TRY(EraseAgain(found.ending, loop));
  }
  loop.Amend([&](rules::Processor& processor, EventLog& log) {
    for (const OldJournal::Found& found : replaced.endings) {
      if (present.contains(found.ending) && !replaced.lost_cursors) continue;
      found.undelivered.ForEach(0, [&](const Record& record) {
        for (const std::string& key : found.had_by)
          processor.Note("", NoteText(kHadCarriedNote, found.ending.time, key));
        log.AppendCarried(record);
        return true;
      });
    }
    Inherit(replaced.state, folder->state, processor, ClaimsByOutput(cursors));
  });
  return RunChores(loop);
}

}  // namespace shardwire::intake
