#include "intake/carry_over.h"

#include <set>

#include "base/status.h"
#include "intake/loop.h"
#include "os/clock.h"
#include "upkeep/old_journal.h"

namespace shardwire::intake {
namespace {

// Appends what the new state lacks of one shard.
class Heir {
 public:
  Heir(watch::State& state, watch::Processor& processor, const std::string& name)
      : processor_(processor),
        name_(name),
        roster_(state.rosters()[name]),
        shard_(state.shards().contains(name) ? &state.Shard(name) : nullptr),
        now_(shard_ != nullptr && shard_->clock != Instant() ? shard_->clock : Now()) {}

  void TakeOwner(const Word& acct, const watch::Owner& old) {
    const watch::Owner* const own = roster_.owners.Find(acct);
    const Date created = own != nullptr ? own->created : Date();
    const Date removed_at = own != nullptr ? own->removed_at() : Date();
    const bool was_removed = old.removed_at() > removed_at;
    if (!was_removed && (old.removed_at() < removed_at || old.created <= created)) return;
    // A journal that began empty never knew the earlier owner, so it told nobody.
    if (!was_removed && shard_ != nullptr && roster_.CreatedOf(acct))
      processor_.ReplaceOwner(*shard_, acct, now_);
    const auto note = [&](auto write_fields) {
      processor_.Note(name_, NoteText(kOwnerCarriedNote, now_, [&](JsonWriter& json) {
                        write_fields(json.Field("acct", acct.view()));
                      }));
    };
    if (was_removed && (old.gone() || !old.created || old.created != created)) {
      note([](JsonWriter& json) { json.Field("startsAnew", true); });
      if (shard_ != nullptr) processor_.AfterRemoval(*shard_, acct, now_);
    }
    note([&old](JsonWriter& json) {
      json.Field("acctCreated", old.created).Field("removedAt", old.removed_at());
      if (old.gone()) json.Field("gone", true);
    });
  }

  void TakeNewsFloor(Instant floor) {
    if (floor > roster_.news_floor) processor_.Note(name_, NoteText(kNewsFloorNote, floor));
  }

  // A notice that a website never got is posted again, and must not tell what has ended since.
  // With no old state, nobody knows what that is.
  void DoubtOutdatedNews(const watch::ShardState* old,
                         const std::map<std::string, owed::Claims>& claims) {
    const auto is_outdated = [&](const watch::AlertKey& key, const watch::Alert& told) {
      if (!told.news.told_at || catalog::IsLoginRule(key.rule)) return false;
      if (old == nullptr) {
        const Position notice = shard_->notices.Find(key.acct)->position;
        return std::ranges::any_of(claims,
                                   [notice](const auto& one) { return one.second.Has(notice); });
      }
      const watch::Alert* latest = old->alerts.Find(key);
      return latest == nullptr || told.level != latest->level || told.due_at != latest->due_at;
    };
    std::set<Word> accounts;
    for (const watch::AlertKey& key : shard_->alerts.KeysWhere(is_outdated)) {
      processor_.Note(name_, NoteText(kNewsDoubtedNote, now_, [&key](JsonWriter& json) {
                        json.Field("acct", key.acct.view())
                            .Field("rule", key.rule.view())
                            .Field("subject", key.subject.view());
                      }));
      accounts.insert(key.acct);
    }
    for (const Word& acct : accounts) processor_.Restate(*shard_, acct, now_);
  }

 private:
  watch::Processor& processor_;
  const std::string& name_;
  const watch::Roster& roster_;
  watch::ShardState* const shard_;  // Null where it is forgotten, or came after the backup.
  const Instant now_;
};

void Inherit(const watch::State& old, watch::State& state, watch::Processor& processor,
             const std::map<std::string, owed::Claims>& claims) {
  for (const auto& [name, roster] : old.rosters()) {
    Heir heir(state, processor, name);
    roster.owners.ForEach(
        [&heir](const Word& acct, const watch::Owner& owner) { heir.TakeOwner(acct, owner); });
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

absl::Status EraseAgain(const upkeep::Ending& erasure, Loop& loop) {
  SW_TRY(loop.cleaner().Start({erasure.shard, erasure.acct, erasure.time}).status());
  SW_TRY(RunChores(loop));
  const upkeep::CleanupProgress progress = loop.cleaner().progress();
  return progress.done ? absl::OkStatus() : Failure(progress.failure);
}

}  // namespace

absl::Status CarryOver(config::Settings settings, const std::string& staging,
                       const std::string& old) {
  // These may not be the sidecar's settings, and with the rule off, known addresses would be wiped.
  settings.alerts.login_new_address = true;
  settings.data_dir = staging;
  SW_ASSIGN(const catalog::Catalog catalog, catalog::Catalog::Load(settings));
  const upkeep::OldJournal replaced(old, settings.alerts, catalog.things());
  SW_ASSIGN(const auto folder, DataFolder::Open(settings, catalog));
  SW_ASSIGN(const store::OutputCursors cursors, folder->reader.Cursors());
  store::SubscriberRecords subscribers;
  SW_TRY(folder->reader.ReadSubscribers(subscribers));
  std::set<upkeep::Ending> present;
  watch::FactReader facts;
  folder->reader.SalvageRecords([&](const Record& record) {
    if (std::optional<upkeep::Ending> ending = upkeep::Ending::In(record, facts))
      present.insert(*std::move(ending));
  });

  outputs::Outputs none;
  Loop loop(settings, catalog, "", *folder, none, SystemClock());
  std::set<upkeep::Ending> erased = present;
  for (const upkeep::OldJournal::Found& found : replaced.endings) {
    if (found.ending.is_erasure && erased.insert(found.ending).second)
      SW_TRY(EraseAgain(found.ending, loop));
  }
  loop.Amend([&](watch::Processor& processor, EventLog& log) {
    for (const upkeep::OldJournal::Found& found : replaced.endings) {
      if (present.contains(found.ending) && !replaced.lost_cursors) continue;
      found.undelivered.ForEach(0, [&](const Record& record) {
        for (const std::string& key : found.had_by)
          processor.Note("", NoteText(kHadCarriedNote, found.ending.time, key));
        log.AppendAgain(record, Origin::kCarried);
        return true;
      });
    }
    Inherit(replaced.state, folder->state, processor, upkeep::ClaimsByOutput(cursors));
    // Last, since a removal that is carried over ends only what came before it.
    folder->book.Adopt(notify::NotOlder(replaced.subscribers, subscribers));
  });
  return RunChores(loop);
}

}  // namespace shardwire::intake
