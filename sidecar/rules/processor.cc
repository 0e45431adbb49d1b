#include "rules/processor.h"

#include "base/text.h"
#include "rules/logins.h"
#include "rules/sweeps.h"

namespace shardwire::rules {
namespace {

using Action = Step::Action;
using Type = Fact::Type;

constexpr Millis kLongestSave = std::chrono::minutes(10);

Alert Describe(const PropertyRule& rule, Serial serial, const Property& property,
               std::string level) {
  const Alert* standing = property.AlertOf(rule.rule);
  const bool dated = rule.date != nullptr && level != kCondemnedLevel;
  const bool has_cause = rule.rule == AlertRule::kVendorDismissal && !property.cause_unknown;
  return {.id = standing != nullptr ? standing->id : "",
          .rule = rule.rule,
          .level = std::move(level),
          .acct = property.acct,
          .serial = serial,
          .shown = property.shown,
          .map = property.map,
          .due_at = dated ? property.*rule.date : std::nullopt,
          .dismissal_cause = !has_cause            ? ""
                             : property.lease_ends ? "rental"
                                                   : "fees"};
}

}  // namespace

Processor::Processor(State& state, EventLog& log, Outlets outlets)
    : state_(state), settings_(state.settings()), announcer_(state, log, std::move(outlets)) {
  const auto all = [](const auto&, const auto&) { return true; };
  for (auto& [name, shard] : state_.shards()) {
    for (const Of of : kBothOf) {
      auto& table = shard.holdings(of).table;
      for (const Serial serial : table.KeysWhere(all)) {
        // A step can be owed only where the settings have changed. It waits for the next frame.
        const Step step = NextStep(shard, of, *table.Find(serial), shard.clock).first;
        table.SetWake(serial, step.action == Action::kWait ? step.wake : Instant::min());
      }
    }
    for (const std::string& acct : shard.notices.notices.KeysWhere(all))
      shard.notices.notices.SetWake(acct, Instant::min());
    if (!settings_.login_new_address) shard.addresses.EraseWhere(all);
  }
}

void Processor::BeforeFrame(const Fact& frame, Derivation& facts) {
  if (frame.acct_created && !frame.is_removal && frame.origin != Origin::kGuestFrame) {
    ShardState& shard = state_.Shard(frame.shard);
    if (shard.roster->Contradicts(frame)) ReplaceOwner(shard, frame.Account(), frame.time);
  }
  if (frame.type == Type::kAccountRemoved && !frame.acct_created) {
    facts.acct_created = state_.Shard(frame.shard).roster->CreatedOf(frame.Account());
    if (facts.acct_created) facts.removed.emplace_back("/acctCreated");  // It may be null.
  }
  Derived& derived = facts.derived;
  if ((frame.type == Type::kAttempt || frame.type == Type::kResult) &&
      settings_.probe.Is(frame.shard, frame.data.Text("acct"))) {
    derived.probe = true;
  }
  if (frame.type != Type::kRemoved && frame.type != Type::kSweepEnd) return;
  if (!frame.of) return;
  const Holdings& holdings = state_.Shard(frame.shard).holdings(*frame.of);
  if (frame.type == Type::kSweepEnd) {
    derived.complete = CompletesSweep(holdings, frame);
    if (holdings.sweep.sound && !*derived.complete) {
      facts.warnings.push_back(
          {Severity::kWarning, "sweep-count", "/count",
           Cat("is not the ", holdings.sweep.listed.size(),
               " distinct serials since sweep.begin, so the sweep removes nothing")});
    }
  } else if (frame.serial && derived.acct.empty()) {
    if (const Property* known = holdings.table.Find(*frame.serial)) derived.acct = known->acct;
  }
}

void Processor::OnFrame(const Fact& frame) {
  ShardState& shard = state_.Shard(frame.shard);
  std::vector<Serial> missing;
  if (frame.derived.complete.value_or(false)) missing = MissingFromSweep(shard.holdings(*frame.of));
  const bool is_result = frame.type == Type::kResult && !frame.derived.probe;
  const bool from_new_address = is_result && IsFromNewAddress(shard, frame, settings_);
  const bool ends_account = frame.type == Type::kAccountRemoved &&
                            frame.origin != Origin::kGuestFrame &&
                            !shard.roster->Contradicts(frame);

  state_.Apply(frame);
  if (frame.type == Type::kHello) return;
  const Instant now = shard.clock;
  if (frame.type == Type::kListing || frame.type == Type::kRemoved) {
    if (frame.serial) Settle(shard, *frame.of, *frame.serial, now);
  }
  for (const Serial serial : missing) {
    announcer_.Removed(shard, *frame.of, serial, now, "missing");
    Settle(shard, *frame.of, serial, now);
  }
  if (ends_account) ClearLoginAlerts(shard, frame.Account(), now);
  RunTimers(shard, now);
  if (frame.type == Type::kShutdown && frame.origin != Origin::kGuestFrame) ReleaseAllNews(shard);

  if (!is_result) return;
  for (Alert& alert : AlertsRaisedBy(shard, frame, from_new_address, settings_)) {
    announcer_.Raise(shard, std::move(alert), now);
  }
  RunTimers(shard, now);
}

void Processor::ReplaceOwner(ShardState& shard, const std::string& acct, Instant now) {
  announcer_.Replaced(shard, acct, now);
  AfterRemoval(shard, acct, now);
}

void Processor::AfterRemoval(ShardState& shard, const std::string& acct, Instant now) {
  ClearLoginAlerts(shard, acct, now);
  Restate(shard, acct, now);
}

void Processor::Restate(ShardState& shard, const std::string& acct, Instant now) {
  if (shard.notices.notices.Find(acct) != nullptr)
    announcer_.Notice(shard, Draft(shard, acct, settings_.notices), std::nullopt, now);
}

std::optional<Instant> Processor::ClockOf(std::string_view shard) {
  const ShardState& state = state_.Shard(shard);
  return state.clock_set ? std::optional(state.clock) : std::nullopt;
}

void Processor::OnPlainSilence(std::string_view shard, Millis silent_for) {
  if (const auto clock = ClockOf(shard)) {
    RunTimers(state_.Shard(shard), std::min(*clock + silent_for, kLastInstant));
  }
}

void Processor::OnReliableSilence(std::string_view shard, Millis silent_for, bool connected,
                                  Instant wall) {
  ShardState& state = state_.Shard(shard);
  const AlertSettings::ShardDown& rule = settings_.shard_down;
  const Millis patience = std::max(rule.missed * state.heartbeat.value_or(rule.heartbeat),
                                   state.saving && connected ? kLongestSave : Millis(0));
  if (state.down) {
    if (!rule.enabled) announcer_.Clear(state, *state.down, wall, "expired");
  } else if (rule.enabled && silent_for >= patience) {
    Alert alert{.rule = AlertRule::kShardDown};
    if (!state.shutdown.empty())
      alert.shown =
          std::make_shared<const std::string>(Cat(R"({"shutdown":")", state.shutdown, "\"}"));
    announcer_.Raise(state, std::move(alert), wall);
    ReleaseAllNews(state);
  }
}

void Processor::OnReliableFrame(std::string_view shard, Instant wall) {
  const ShardState& state = state_.Shard(shard);
  if (state.down) announcer_.Clear(state, *state.down, wall, "resolved");
}

bool Processor::ForgetSome(std::string_view name, Instant now) {
  constexpr std::size_t kPerStep = 500;
  ShardState& shard = state_.Shard(name);
  if (const auto accounts = shard.notices.notices.FirstKeys(kPerStep); !accounts.empty()) {
    for (const std::string& acct : accounts)
      announcer_.Notice(shard, Draft::Last(shard, acct), std::nullopt, now);
    return false;
  }
  for (const Of of : kBothOf) {
    const std::vector<Serial> some = shard.holdings(of).table.FirstKeys(kPerStep);
    for (const Serial serial : some) {
      // No cause: nothing is known of what became of it in the game.
      announcer_.Removed(shard, of, serial, now, "");
      Settle(shard, of, serial, now);
    }
    if (!some.empty()) return false;
  }
  for (const TopicKey& key : shard.kept.FirstKeys(kPerStep)) announcer_.Tombstone(shard, key);
  if (shard.kept.size() > 0) return false;
  ClearLoginAlerts(shard, std::nullopt, now);
  if (shard.down) announcer_.Clear(shard, *shard.down, now, "removed");
  announcer_.Note(name, NoteText(kForgetNote, now));
  return true;
}

void Processor::Erase(std::string_view name, const std::string& acct, Instant now,
                      std::optional<Instant> announced_at) {
  if (state_.shards().contains(name)) {
    const ShardState& shard = state_.Shard(name);
    const auto owned = [&acct](Serial, const Property& property) { return property.acct == acct; };
    for (const Of of : kBothOf) {
      for (const Serial serial : shard.holdings(of).table.KeysWhere(owned))
        announcer_.Tombstone(shard, of, serial);
    }
    const auto named = [&acct](const TopicKey& key, Position) {
      return LowerCase(key.subject) == acct;
    };
    for (const TopicKey& key : shard.kept.KeysWhere(named)) announcer_.Tombstone(shard, key);
  }
  if (!announced_at) return announcer_.Erased(name, acct, now);
  announcer_.Note(name, NoteText(kAccountErased.name, *announced_at,
                                 [&acct](JsonWriter& json) { json.Field("acct", acct); }));
}

std::optional<LinkedAccount> Processor::RedeemLinkCode(const std::string& hash, Instant wall) {
  for (const auto& [name, shard] : state_.shards()) {
    const LinkCode* code = shard.link_codes.Find(hash);
    if (code == nullptr || code->used || code->acct.empty() || code->expires_at <= wall) continue;
    announcer_.Note(name, NoteText(kLinkCodeUsedNote, wall, hash));
    return LinkedAccount{name, code->acct, shard.roster->CreatedOf(code->acct)};
  }
  return std::nullopt;
}

std::optional<bool> Processor::Holds(const Route& key) const {
  const auto shard = state_.shards().find(key.shard);
  if (shard == state_.shards().end()) return std::nullopt;
  if (key.topic == kNoticesTopic) {
    const Notice* notice = shard->second.notices.notices.Find(std::string(key.subject));
    return notice != nullptr && notice->position != 0;
  }
  // Of its own kinds, a shard may have sent more than we kept before an upgrade.
  if (shard->second.kept.Find({std::string(key.topic), std::string(key.subject)}) != nullptr)
    return true;
  const std::optional<Serial> serial = ParseSerial(key.subject);
  std::optional<bool> held;
  for (const Of of : kBothOf) {
    if (!serial || announcer_.RouteOf(of).topic != key.topic) continue;
    held = held.value_or(false) || shard->second.holdings(of).table.Find(*serial) != nullptr;
  }
  return held;
}

void Processor::ClearLoginAlerts(ShardState& shard, const std::optional<std::string>& acct,
                                 Instant now) {
  std::vector<LoginAlertKey> keys;
  shard.login_alerts.ForEachFrom({acct.value_or("")}, [&](const LoginAlertKey& key, const Alert&) {
    if (acct && key.acct != acct) return false;
    keys.push_back(key);
    return true;
  });
  for (const LoginAlertKey& key : keys)
    announcer_.Clear(shard, *shard.login_alerts.Find(key), now, "removed");
}

std::pair<Step, const PropertyRule*> Processor::NextStep(const ShardState& shard, Of of,
                                                         const Property& property,
                                                         Instant now) const {
  const bool doubtful = property.position <= shard.holdings(of).doubted_at ||
                        shard.roster->Disowns(property.acct, property.position);
  std::optional<Instant> wake;
  for (const PropertyRule& rule : kPropertyRules) {
    if (rule.of != of) continue;
    const Alert* alert = property.AlertOf(rule.rule);
    if (property.ending != Property::Ending::kNone) {
      if (alert == nullptr) continue;
      return {
          Step::Clear(property.ending == Property::Ending::kRemoved ? "removed" : "transferred"),
          &rule};
    }
    Step step = rule.next(property, alert, now, settings_);
    if (doubtful && step.cause != "expired") continue;
    if (step.action != Action::kWait) return {std::move(step), &rule};
    wake = Earlier(wake, step.wake);
  }
  return {Step::Wait(wake), nullptr};
}

void Processor::Settle(ShardState& shard, Of of, Serial serial, Instant now) {
  Holdings& holdings = shard.holdings(of);
  while (const Property* property = holdings.table.Find(serial)) {
    auto [step, rule] = NextStep(shard, of, *property, now);
    switch (step.action) {
      case Action::kWait:
        return holdings.table.SetWake(serial, step.wake);
      case Action::kRaise:
        announcer_.Raise(shard, Describe(*rule, serial, *property, std::move(step.level)), now,
                         holdings.InFirstSweep());
        break;
      case Action::kUpdate:
        announcer_.Update(shard, Describe(*rule, serial, *property, std::move(step.level)), now);
        break;
      case Action::kClear:
        announcer_.Clear(shard, *property->AlertOf(rule->rule), now, step.cause,
                         property->removal ? *property->removal : "{}");
        break;
    }
  }
}

void Processor::RunTimers(ShardState& shard, Instant now) {
  for (const Of of : kBothOf) {
    for (const Serial serial : shard.holdings(of).table.KeysDue(now))
      Settle(shard, of, serial, now);
  }
  while (const auto key = shard.attempts.NextDue(now, kMaxAttempts)) {
    // After a step back, a later attempt may fall due first.
    announcer_.Unconfirmed(shard, OldestAttempt(shard, key->acct, key->ip).value(), now);
  }
  while (const auto key = shard.login_alerts.NextDue(now, kMaxLoginAlerts)) {
    announcer_.Clear(shard, *shard.login_alerts.Find(*key), now, "expired");
  }
  for (const std::string& acct : shard.notices.notices.KeysDue(now))
    SettleNotice(shard, acct, now, Waiting::kWaits);
}

void Processor::SettleNotice(ShardState& shard, const std::string& acct, Instant now,
                             Waiting news) {
  while (const Notice* notice = shard.notices.notices.Find(acct)) {
    Draft draft(shard, acct, settings_.notices);
    const Instant horizon = news == Waiting::kGoesOut ? Instant::max() : now;
    const auto is_due = [horizon](std::optional<Instant> at) { return at && at <= horizon; };
    if (is_due(draft.release_at())) {
      const Instant news_at = std::max(now, shard.LastNewsOf(acct) + Millis(1));
      announcer_.Notice(shard, std::move(draft), news_at, now);
    } else if (is_due(notice->send_at)) {
      announcer_.Notice(shard, std::move(draft), std::nullopt, now);
    } else {
      return shard.notices.notices.SetWake(acct, Earlier(draft.release_at(), notice->send_at));
    }
  }
}

void Processor::ReleaseAllNews(ShardState& shard) {
  for (const std::string& acct : shard.notices.notices.KeysDue(Instant::max()))
    SettleNotice(shard, acct, shard.clock, Waiting::kGoesOut);
}

}  // namespace shardwire::rules
