#include "watch/announcer.h"

#include "base/counters.h"
#include "event/note.h"
#include "watch/wording.h"

namespace shardwire::watch {
namespace {

constexpr std::chrono::hours kWorthMailingFor(24);

// An alert that does not stand yet is given an id.
void WriteHead(const ShardState& shard, const AlertKey& key, Symbol level, Instant now,
               JsonWriter& json) {
  const Alert* standing = shard.alerts.Find(key);
  const AlertId id =
      standing != nullptr ? standing->id : AlertId{ToUnixMillis(now), shard.alerts_opened + 1};
  json.Field("alertId", id.Text(shard.name, key.rule))
      .Field("rule", key.rule.view())
      .FieldUnlessEmpty("level", level.view())
      .FieldUnlessEmpty("acct", key.acct.view());
}

void WriteThing(const catalog::Thing& thing, const Word& key, const Fields& listing,
                JsonWriter& json) {
  if (thing.key != "acct") WriteKey(thing, key, listing, json);
  WriteShown(thing.show, listing, json);
}

}  // namespace

Fields Announcer::Made(Write write) {
  made_.clear();
  JsonWriter json(made_);
  write(json.BeginObject());
  json.EndObject();
  return Fields(parser_.parse(made_).value());
}

Fields Announcer::Announced(const ShardState& shard, const AlertKey& key) {
  const Alert& alert = *shard.alerts.Find(key);
  if (const Fields data = archive_.DataAt(alert.position)) return data;
  return Made([&](JsonWriter& json) {
    WriteHead(shard, key, alert.level, {}, json);
    if (const catalog::Thing* thing = state_.things().FindRule(key.rule).thing)
      WriteThing(*thing, key.subject, {}, json);
    json.Field("dueAt", alert.due_at);
  });
}

void Announcer::WriteAlert(const ShardState& shard, const Fields& alert, JsonWriter& json,
                           std::string_view cause) {
  WriteMembers(alert, json);
  json.Field("text", TextOf(state_.things(), shard.name, alert, cause));
}

void Announcer::Tell(const ShardState& shard, catalog::Things::RuleOf of, const Word& key,
                     const Step& step, Instant now) {
  const Entity& entity = *shard.Find(of.thing->name, key);
  const Fields listing = archive_.DataAt(entity.position);
  const Fields alert = Made([&](JsonWriter& json) {
    WriteHead(shard, {entity.acct, of.rule->name, key}, step.level, now, json);
    WriteThing(*of.thing, key, listing, json);
    if (!of.rule->is_countdown() || step.level.view() != of.rule->mark.name)
      json.Field("dueAt", entity.ReadingOf(of.rule->name)->due_at);
    WriteShown(of.rule->show, listing, json);
  });
  if (step.action == Step::Action::kRaise)
    return AppendRaise(shard, alert, now, shard.holdings.at(of.thing->name).InFirstSweep());
  Append(kAlertUpdated, shard.name, alert.Text("acct"), now,
         [&](JsonWriter& json) { WriteAlert(shard, alert, json); });
}

void Announcer::Raise(const ShardState& shard, const Word& acct, Symbol rule, std::string_view name,
                      std::string_view value, Instant now) {
  const Fields alert = Made([&](JsonWriter& json) {
    WriteHead(shard, {acct, rule, rule == catalog::kLoginNewAddress ? value : ""}, {}, now, json);
    json.FieldUnlessEmpty(name, value);
  });
  AppendRaise(shard, alert, now, false);
}

void Announcer::AppendRaise(const ShardState& shard, const Fields& alert, Instant now,
                            bool initial) {
  Append(kAlertRaised, shard.name, alert.Text("acct"), now, [&](JsonWriter& json) {
    WriteAlert(shard, alert, json);
    json.Field("expiresAt",
               alert.Time("dueAt").value_or(std::min(now + kWorthMailingFor, kLastInstant)));
    if (initial) json.Field("initial", true);
  });
  Count(Counter::kAlertsRaised);
}

void Announcer::Clear(const ShardState& shard, const AlertKey& key, Instant now,
                      std::string_view cause, std::string_view more) {
  const Fields alert = Announced(shard, key);
  Append(kAlertCleared, shard.name, key.acct.view(), now, [&](JsonWriter& json) {
    WriteAlert(shard, alert, json, cause);
    json.Field("cause", cause).MembersOf(more);
  });
}

std::string Announcer::UnwarnedOutcome(const ShardState& shard, const catalog::Rule& rule,
                                       const Fact& removal) {
  const Entity& entity = *shard.Find(removal.thing->name, removal.key);
  const Fields listing = archive_.DataAt(entity.position);
  const Instant now = std::max(shard.clock, removal.time);
  return NoteText(kOutcomeNote, now, [&](JsonWriter& json) {
    WriteHead(shard, {entity.acct, rule.name, removal.key}, {}, now, json);
    WriteThing(*removal.thing, removal.key, listing, json);
    json.Field("cause", "removed").MembersOf(RemovalOf(removal.data));
  });
}

void Announcer::Removed(const ShardState& shard, const catalog::Thing& thing, const Word& key,
                        Instant now, std::string_view cause) {
  const Entity& entity = *shard.Find(thing.name, key);
  const Fields listing = thing.key == "serial" ? Fields() : archive_.DataAt(entity.position);
  Append(
      {thing.removed, {thing.topic, shard.name, key.view(), thing.tombstone}, now, thing.protocol},
      [&](JsonWriter& json) {
        WriteKey(thing, key, listing, json);
        Derived{.acct = Cat(entity.acct.view())}.Write(json.FieldUnlessEmpty("cause", cause));
      });
}

void Announcer::Tombstone(std::string_view topic, std::string_view shard, std::string_view key) {
  log_.Append({topic, shard, key, true, Origin::kTombstone, /*kept=*/true}, "");
  ApplyLastEvent();
}

void Announcer::Replaced(const ShardState& shard, const Word& acct, Instant now) {
  Append(
      {kAccountRemoved, account_removals_.topic}, shard.name, acct.view(), now,
      [&](JsonWriter& json) {
        json.Field("acct", acct.view())
            .Field("acctCreated", shard.roster->CreatedOf(acct))
            .Field("cause", "replaced");
      },
      account_removals_.tombstone);
}

void Announcer::Erased(std::string_view shard, const std::string& acct, Instant now) {
  Append(
      kAccountErased, shard, acct, now, [&acct](JsonWriter& json) { json.Field("acct", acct); },
      true);
}

std::string Announcer::NoticeData(const ShardState& shard, Draft draft, Date news_at) {
  const auto told_at = [news_at](const Draft::Item& item) {
    return news_at && item.news->waiting_since && !item.held ? news_at : item.news->told_at;
  };
  Date latest;
  for (const Draft::Item& item : draft.items) latest = std::max(latest, told_at(item));
  const std::ptrdiff_t more = draft.Shorten();
  std::string data;
  JsonWriter json(data);
  json.BeginObject().Field("acct", draft.acct.view());
  // What stands after a removal is not the removed owner's.
  if (const Owner* owner = shard.roster->owners.Find(draft.acct);
      owner != nullptr && (!owner->gone() || draft.items.empty()))
    json.Field("acctCreated", owner->created);
  json.Field("newsAt", latest).BeginArray("items");
  for (const Draft::Item& item : draft.items) {
    WriteAlert(shard,
               item.outcome != nullptr ? Fields(parser_.parse(item.outcome->item).value())
                                       : Announced(shard, *item.key),
               json.BeginObject());
    if (item.held) json.Field("doubtful", true);
    json.Field("at", item.news->stated_at).Field("newsAt", told_at(item)).EndObject();
  }
  json.EndArray();
  if (more > 0) json.Field("more", more);
  json.EndObject();
  return data;
}

void Announcer::Notice(const ShardState& shard, Draft draft, Date news_at, Instant now) {
  const Word acct = draft.acct;
  const bool is_last = draft.items.empty();
  // Apart from the log, which may be where the alerts are read from.
  const std::string data = NoticeData(shard, std::move(draft), news_at);
  Append(
      kAccountNotice, shard.name, acct.view(), now,
      [&data](JsonWriter& event) { event.MembersOf(data); }, is_last);
}

void Announcer::Note(std::string_view shard, std::string_view text) {
  log_.Append({.shard = shard, .origin = Origin::kNote}, text);
  ApplyLastEvent();
}

void Announcer::Unconfirmed(const ShardState& shard, const AttemptKey& key, Instant now) {
  const Attempt& attempt = *shard.attempts.Find(key);
  Append(kLoginUnconfirmed, shard.name, key.acct.view(), now, [&](JsonWriter& json) {
    json.Field("acct", attempt.typed_acct)
        .FieldUnlessEmpty("ip", key.ip.view())
        .FieldUnlessEmpty("via", attempt.via)
        .Field("attemptedAt", attempt.at);
    Derived derived{.verdict = "unconfirmed"};
    if (state_.settings().probe.Is(shard.name, key.acct.view())) derived.probe = true;
    derived.Write(json);
  });
}

void Announcer::Append(const OwnKind& kind, std::string_view shard, std::string_view acct,
                       Instant now, Write write_fields, bool tombstone) {
  const std::string subject = AsSubject(Cat(acct));
  Append({kind.name, {kind.topic, shard, subject, tombstone}, now, kOwnProtocol}, write_fields);
}

void Announcer::Append(const Envelope& envelope, Write write_fields) {
  log_.Append(envelope, [&](JsonWriter& json) {
    write_fields(json.BeginObject().Field("kind", envelope.type));
    json.EndObject();
  });
  ApplyLastEvent();
}

}  // namespace shardwire::watch
