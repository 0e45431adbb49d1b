// What the processor does for one account or a whole shard, when no rule is the cause.
#include "watch/processor.h"

namespace shardwire::watch {

void Processor::ReplaceOwner(ShardState& shard, const Word& acct, Instant now) {
  announcer_.Replaced(shard, acct, now);
  AfterRemoval(shard, acct, now);
}

void Processor::MeetOwner(ShardState& shard, const Word& acct, Date created, Instant now,
                          bool remember) {
  const Date known = shard.roster->CreatedOf(acct);
  if (!created || created == known) return;
  if (known) ReplaceOwner(shard, acct, now);
  if (!remember && shard.roster->owners.Find(acct) == nullptr) return;
  Note(shard.name, NoteText(kOwnerCarriedNote, now, [&](JsonWriter& json) {
         json.Field("acct", acct.view()).Field("acctCreated", created);
       }));
}

void Processor::AfterRemoval(ShardState& shard, const Word& acct, Instant now) {
  ClearLoginAlerts(shard, acct, now);
  Restate(shard, acct, now);
}

void Processor::Restate(ShardState& shard, const Word& acct, Instant now) {
  if (shard.notices.Find(acct) != nullptr)
    announcer_.Notice(shard, Draft(state_, shard, acct), {}, now);
}

void Processor::ClearLoginAlerts(ShardState& shard, const Word& acct, Instant now) {
  for (const AlertKey& key : KeysOf(shard.alerts, acct)) {
    if (catalog::IsLoginRule(key.rule)) announcer_.Clear(shard, key, now, "removed");
  }
}

bool Processor::ForgetSome(std::string_view name, Instant now) {
  constexpr std::size_t kPerStep = 200;
  ShardState& shard = state_.Shard(name);
  duties_.erase(shard.name);
  const std::vector<Word> accounts = shard.notices.Keys(kPerStep);
  for (const Word& acct : accounts) announcer_.Notice(shard, Draft(acct), {}, now);
  if (!accounts.empty()) return false;
  for (const auto& [thing_name, holdings] : shard.holdings) {
    const catalog::Thing* thing = state_.things().Named(thing_name.view());
    if (thing == nullptr && thing_name != NameOfUnwatched(holdings.topic)) continue;
    const std::vector<Word> some = holdings.table.Keys(kPerStep);
    for (const Word& key : some) {
      if (thing == nullptr) {
        announcer_.Tombstone(holdings.topic, name, key.view());
        continue;
      }
      // No cause: nothing is known of what became of it in the game.
      announcer_.Removed(shard, *thing, key, now, "");
      Settle(shard, *thing, key, now);
    }
    if (!some.empty()) return false;
  }
  const std::vector<AlertKey> alerts = shard.alerts.Keys(kPerStep);
  for (const AlertKey& key : alerts) announcer_.Clear(shard, key, now, "removed");
  if (!alerts.empty()) return false;
  Note(name, NoteText(kForgetNote, now));
  return true;
}

void Processor::Amend(const Record& record) {
  if (record.event.empty())
    return announcer_.Tombstone(record.topic, record.shard(), record.route().subject);
  log_.AppendAgain(record, Origin::kAmended);
  announcer_.ApplyLastEvent();
}

void Processor::Erase(std::string_view name, const std::string& acct, Instant now,
                      std::optional<Instant> announced_at) {
  if (!announced_at) return announcer_.Erased(name, acct, now);
  Note(name, NoteText(kAccountErased.name, *announced_at,
                      [&acct](JsonWriter& json) { json.Field("acct", acct); }));
}

std::optional<LinkedAccount> Processor::RedeemLinkCode(const std::string& hash, Instant wall) {
  for (const auto& [name, shard] : state_.shards()) {
    const LinkCode* code = shard.link_codes.Find(hash);
    if (code == nullptr || code->used || code->acct.empty() || code->expires_at <= wall) continue;
    Note(name, NoteText(kLinkCodeUsedNote, wall, hash));
    return LinkedAccount{name, Cat(code->acct.view()), shard.roster->CreatedOf(code->acct).get()};
  }
  return std::nullopt;
}

}  // namespace shardwire::watch
