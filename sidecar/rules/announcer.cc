#include "rules/announcer.h"

#include "base/counters.h"
#include "base/text.h"

namespace shardwire::rules {
namespace {

constexpr std::chrono::hours kWorthMailingFor(24);

// From the shard's own time and count, so that a replay gives the ids that the live run gave.
std::string NewAlertId(const ShardState& shard, AlertRule rule, Instant now) {
  return Cat(shard.name, ".", NameOf(rule), ".", ToUnixMillis(now), ".", shard.alerts_opened + 1);
}

}  // namespace

void Announcer::Raise(const ShardState& shard, Alert alert, Instant now, bool initial) {
  if (alert.id.empty()) alert.id = NewAlertId(shard, alert.rule, now);
  AppendAlert(kAlertRaised, shard, alert, now, [&](JsonWriter& json) {
    json.Field("expiresAt", alert.due_at.value_or(std::min(now + kWorthMailingFor, kLastInstant)));
    if (initial) json.Field("initial", true);
  });
  Count(Counter::kAlertsRaised);
}

void Announcer::Update(const ShardState& shard, const Alert& alert, Instant now) {
  AppendAlert(kAlertUpdated, shard, alert, now, [](JsonWriter&) {});
}

void Announcer::Clear(const ShardState& shard, const Alert& alert, Instant now,
                      std::string_view cause, std::string_view more) {
  AppendAlert(kAlertCleared, shard, alert, now,
              [&](JsonWriter& json) { json.Field("cause", cause).MembersOf(more); });
}

void Announcer::Tombstone(const ShardState& shard, Of of, Serial serial) {
  const RemovalRoute& route = RouteOf(of);
  if (!route.tombstone) return;
  log_.Append({route.topic, shard.name, FormatSerial(serial), true, Origin::kTombstone}, "");
}

void Announcer::Tombstone(const ShardState& shard, const TopicKey& key) {
  log_.Append({key.topic, shard.name, key.subject, true, Origin::kTombstone, true}, "");
  ApplyLastEvent();
}

void Announcer::Replaced(const ShardState& shard, const std::string& acct, Instant now) {
  const RemovalRoute& route = outlets_.account_removals;
  Append(kAccountRemoved, {route.topic, shard.name, AsSubject(acct), route.tombstone}, now,
         [&](JsonWriter& json) {
           json.Field("acct", acct)
               .Field("acctCreated", shard.roster->CreatedOf(acct))
               .Field("cause", "replaced");
         });
}

void Announcer::Erased(std::string_view shard, const std::string& acct, Instant now) {
  const std::string subject = AsSubject(acct);
  Append(kAccountErased.name, {kAccountErased.topic, shard, subject, true}, now,
         [&acct](JsonWriter& json) { json.Field("acct", acct); });
}

void Announcer::Notice(const ShardState& shard, Draft draft, std::optional<Instant> news_at,
                       Instant now) {
  Append(kAccountNotice.name, {kAccountNotice.topic, shard.name, draft.acct(), draft.empty()}, now,
         [&](JsonWriter& json) { draft.Write(json, news_at); });
}

void Announcer::Note(std::string_view shard, std::string_view text) {
  log_.Append({.shard = shard, .origin = Origin::kNote}, text);
  ApplyLastEvent();
}

void Announcer::Removed(const ShardState& shard, Of of, Serial serial, Instant now,
                        std::string_view cause) {
  const bool is_house = of == Of::kHouses;
  const RemovalRoute& route = RouteOf(of);
  const std::string subject = FormatSerial(serial);
  Append(is_house ? "house.removed" : "vendor.removed",
         {route.topic, shard.name, subject, route.tombstone}, now, [&](JsonWriter& json) {
           json.Field("serial", subject).FieldUnlessEmpty("cause", cause);
           Derived{.acct = shard.holdings(of).table.Find(serial)->acct}.Write(json);
         });
}

void Announcer::Unconfirmed(const ShardState& shard, const AttemptKey& key, Instant now) {
  const Attempt& attempt = *shard.attempts.Find(key);
  Append(kLoginUnconfirmed.name, {kLoginUnconfirmed.topic, shard.name, AsSubject(key.acct)}, now,
         [&](JsonWriter& json) {
           json.Field("acct", attempt.typed_acct)
               .FieldUnlessEmpty("ip", key.ip)
               .FieldUnlessEmpty("via", attempt.via)
               .Field("attemptedAt", attempt.at);
           Derived derived{.verdict = "unconfirmed"};
           if (state_.settings().probe.Is(shard.name, key.acct)) derived.probe = true;
           derived.Write(json);
         });
}

void Announcer::AppendAlert(const OwnKind& kind, const ShardState& shard, const Alert& alert,
                            Instant now, absl::FunctionRef<void(JsonWriter&)> write_more) {
  Append(kind.name, {kind.topic, shard.name, AsSubject(alert.acct)}, now, [&](JsonWriter& json) {
    alert.Write(json);
    write_more(json);
  });
}

void Announcer::Append(std::string_view kind, const Route& route, Instant now,
                       absl::FunctionRef<void(JsonWriter&)> write_fields) {
  log_.Append({kind, route, now, kOwnProtocol}, [&](JsonWriter& json) {
    write_fields(json.BeginObject().Field("kind", kind));
    json.EndObject();
  });
  ApplyLastEvent();
}

void Announcer::ApplyLastEvent() { state_.Apply(reader_.Read(log_.last_record())); }

}  // namespace shardwire::rules
