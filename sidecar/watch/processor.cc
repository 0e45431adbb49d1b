#include "watch/processor.h"

#include "absl/strings/escaping.h"
#include "watch/logins.h"

namespace shardwire::watch {
namespace {

constexpr Millis kLongestSave = std::chrono::minutes(10);
// Events written and read. It takes no clock, so a replay has the steps that the live run had.
constexpr std::int64_t kWorkPerStep = 400;
// A notice reads up to 100 events, so a step that is cut short has written at least these.
constexpr std::int64_t kFewestInFullStep = 4;

// Null unless the thing goes with no alert, for a cause that its owner must hear of all the same.
const catalog::Rule* RuleOfUnwarned(const ShardState& shard, const Fact& frame) {
  if (frame.type != Fact::Type::kRemoved) return nullptr;
  const Entity* entity = shard.Find(frame.thing->name, frame.key);
  if (entity == nullptr || entity->has_alert() ||
      shard.roster->Disowns(entity->acct, entity->stated()))
    return nullptr;
  const auto found = std::ranges::find_if(frame.thing->rules, [&](const catalog::Rule& rule) {
    return rule.enabled && !rule.unwarned.empty() && rule.unwarned == frame.data.Text("cause");
  });
  return found == frame.thing->rules.end() || entity->acct.empty() ? nullptr : &*found;
}

// Whether the overlay still has its rule, for that thing.
bool IsWatched(const State& state, const ShardState& shard, const AlertKey& key) {
  if (catalog::IsLoginRule(key.rule) || key.rule == catalog::kShardDown) return true;
  const catalog::Thing* thing = state.things().FindRule(key.rule).thing;
  const Entity* entity = thing != nullptr ? shard.Find(thing->name, key.subject) : nullptr;
  const Reading* reading = entity != nullptr ? entity->ReadingOf(key.rule) : nullptr;
  return reading != nullptr && reading->alerting && entity->alerted() == key.acct;
}

}  // namespace

void Processor::Resume(Instant now) {
  const std::string own = tagged::Encode(state_.own_things());
  if (const std::string& recorded = state_.records().things;
      recorded != own && !(recorded.empty() && state_.own_things().built_in))
    Note("", NoteText(kThingsNote, now,
                      [&own](JsonWriter& json) { json.Field("things", absl::Base64Escape(own)); }));
  for (auto& entry : state_.shards()) {
    ShardState& shard = entry.second;
    for (const catalog::Thing& thing : state_.things().all) {
      Table<Word, Entity>& table = shard.HoldingsOf(thing).table;
      table.ForEach([&](const Word& key, const Entity& entity) {
        // Where only the settings have changed, a step that is owed waits for the next frame.
        const Step step = NextStepOf(shard, thing, key, entity, shard.clock).first;
        table.SetWake(key, step.action == Step::Action::kWait ? step.wake : kAtOnce);
      });
    }
    shard.notices.ForEach(
        [&shard](const Word& acct, const Notice&) { shard.notices.SetWake(acct, kAtOnce); });
    if (!state_.settings().login_new_address)
      shard.addresses.EraseWhere([](const auto&, const auto&) { return true; });
    const std::vector<AlertKey> retired = shard.alerts.KeysWhere(
        [&](const AlertKey& key, const Alert&) { return !IsWatched(state_, shard, key); });
    for (const AlertKey& key : retired) shard.alerts.SetWake(key, kAtOnce);
    if (shard.caused >= kFewestInFullStep || !retired.empty()) duties_[shard.name] = {shard.clock};
  }
}

void Processor::BeforeFrame(const Fact& frame, derive::Derivation& facts) {
  ShardState& shard = state_.Shard(frame.shard);
  if (frame.type == Fact::Type::kListing) {
    shard.roster->owners.Prefetch(frame.acct);
    shard.HoldingsOf(*frame.thing).table.Prefetch(frame.key);
  }
  if (!frame.is_removal && frame.origin != Origin::kGuestFrame && shard.roster->Contradicts(frame))
    ReplaceOwner(shard, frame.acct, frame.time);
  Derived& derived = facts.derived;
  if (frame.type == Fact::Type::kAccountRemoved && !frame.acct_created) {
    facts.acct_created = shard.roster->CreatedOf(frame.acct).get();
    if (facts.acct_created) facts.removed.emplace_back("/acctCreated");  // It may be null.
  } else if (frame.type == Fact::Type::kAttempt || frame.type == Fact::Type::kResult) {
    if (state_.settings().probe.Is(frame.shard, frame.data.Text("acct"))) derived.probe = true;
  } else if (frame.type == Fact::Type::kRemoved && derived.acct.empty()) {
    if (const Entity* known = shard.Find(frame.thing->name, frame.key))
      derived.acct = known->acct.view();
  } else if (frame.type == Fact::Type::kSweepEnd && frame.thing != nullptr) {
    const Sweep& sweep = shard.HoldingsOf(*frame.thing).sweep;
    derived.complete = sweep.IsComplete(frame.data.Integer("count"));
    if (!sweep.sound || *derived.complete) return;
    facts.warnings.push_back(
        {Severity::kWarning, "sweep-count", "/count",
         Cat("is not the ", sweep.listed.size(), " distinct ", frame.thing->key,
             "s since sweep.begin, so the sweep removes nothing")});
  }
}

void Processor::OnFrame(const Fact& frame) {
  ShardState& shard = state_.Shard(frame.shard);
  const AlertSettings& settings = state_.settings();
  const bool is_result = frame.type == Fact::Type::kResult && !frame.derived.probe;
  const bool from_new_address = is_result && IsFromNewAddress(shard, frame, settings);
  const bool ends_account = frame.type == Fact::Type::kAccountRemoved &&
                            frame.origin != Origin::kGuestFrame &&
                            !shard.roster->Contradicts(frame);
  const catalog::Rule* unwarned = RuleOfUnwarned(shard, frame);
  const std::string outcome =
      unwarned != nullptr ? announcer_.UnwarnedOutcome(shard, *unwarned, frame) : "";

  state_.Apply(frame);
  if (frame.type == Fact::Type::kHello) return;
  const Instant now = shard.clock;
  if (unwarned != nullptr) Note(shard.name, outcome);
  if (!frame.key.empty()) Settle(shard, *frame.thing, frame.key, now);
  if (ends_account) ClearLoginAlerts(shard, frame.acct, now);
  BeginDuty(shard, now);
  // The last notice shares its removal's commit, so no output can take the one before it for true.
  if (ends_account && IsBusy(shard.name)) Restate(shard, frame.acct, now);
  if (!is_result) return;

  for (const Symbol rule : AlertsRaisedBy(shard, frame, from_new_address, settings)) {
    const std::string_view ip = frame.data.Text("ip");
    const AlertKey key{frame.acct, rule, rule == catalog::kLoginNewAddress ? ip : ""};
    // A long duty may have yet to reach the one that has expired.
    if (shard.alerts.Find(key) != nullptr) announcer_.Clear(shard, key, now, "expired");
    announcer_.Raise(shard, frame.acct, rule, "ip", ip, now);
  }
  BeginDuty(shard, now);
}

std::optional<Instant> Processor::ClockOf(std::string_view shard) {
  const ShardState& state = state_.Shard(shard);
  return state.clock_set ? std::optional(state.clock) : std::nullopt;
}

void Processor::OnPlainSilence(std::string_view shard, Millis silent_for) {
  if (const auto clock = ClockOf(shard))
    BeginDuty(state_.Shard(shard), std::min(*clock + silent_for, kLastInstant));
}

void Processor::OnReliableSilence(std::string_view shard, Millis silent_for, bool connected,
                                  Instant wall) {
  ShardState& state = state_.Shard(shard);
  const AlertSettings::ShardDown& rule = state_.settings().shard_down;
  const Millis patience = std::max(rule.missed * state.heartbeat.value_or(rule.heartbeat),
                                   state.saving && connected ? kLongestSave : Millis(0));
  if (state.down) {
    if (!rule.enabled) announcer_.Clear(state, {.rule = catalog::kShardDown}, wall, "expired");
  } else if (rule.enabled && silent_for >= patience) {
    announcer_.Raise(state, {}, catalog::kShardDown, "shutdown", state.shutdown, wall);
    BeginDuty(state, state.clock);
  }
}

void Processor::OnReliableFrame(std::string_view shard, Instant wall) {
  const ShardState& state = state_.Shard(shard);
  if (state.down) announcer_.Clear(state, {.rule = catalog::kShardDown}, wall, "resolved");
}

void Processor::BeginDuty(ShardState& shard, Instant now) {
  if (!shard.HasWorkAt(now)) return;
  if (Duty duty{now}; !Advance(shard, duty)) duties_[shard.name] = std::move(duty);
}

void Processor::Work() {
  if (duties_.empty()) return;
  auto next = duties_.upper_bound(worked_last_);
  if (next == duties_.end()) next = duties_.begin();
  worked_last_ = next->first;
  if (Advance(state_.Shard(next->first), next->second)) duties_.erase(next);
}

bool Processor::Advance(ShardState& shard, Duty& duty) {
  const auto work = [this] { return log_.last().position + archive_.reads(); };
  const auto has_time = [&, end = work() + kWorkPerStep] { return work() < end; };
  const Instant now = duty.now;
  int part = 0;
  // A part's keys are listed once, in order, when its turn comes.
  const auto for_each = [&](auto list, auto act) {
    if (++part > duty.part) {
      duty = {now, part, list()};
      std::ranges::reverse(duty.keys);
    }
    for (; part == duty.part && !duty.keys.empty(); duty.keys.pop_back()) {
      if (!has_time()) return false;
      act(duty.keys.back());
    }
    return true;
  };

  for (const catalog::Thing& thing : state_.things().all) {
    Holdings& holdings = shard.HoldingsOf(thing);
    const auto is_missing = [&](const Word& key, const Entity&) {
      return !holdings.sweep.listed.contains(StableHash(key.view()));
    };
    const auto remove = [&](const Word& key) {
      if (holdings.table.Find(key) != nullptr)
        announcer_.Removed(shard, thing, key, now, "missing");
      Settle(shard, thing, key, now);
    };
    if (!for_each(
            [&] {
              return holdings.sweep.closing ? holdings.table.KeysWhere(is_missing)
                                            : std::vector<Word>();
            },
            remove))
      return false;
    if (holdings.sweep.closing) holdings.sweep = {};
  }
  for (const catalog::Thing& thing : state_.things().all) {
    if (!for_each([&] { return shard.HoldingsOf(thing).table.KeysDue(now); },
                  [&](const Word& key) { Settle(shard, thing, key, now); }))
      return false;
  }
  while (const auto key = shard.attempts.NextDue(now, kMaxAttempts)) {
    if (!has_time()) return false;
    // After a step back, a later attempt may fall due first.
    announcer_.Unconfirmed(shard, OldestAttempt(shard, key->acct, key->ip).value(), now);
  }
  while (const auto key = shard.alerts.NextDue(now, kMaxLoginAlerts)) {
    if (!has_time()) return false;
    announcer_.Clear(shard, *key, now, "expired");
  }
  for (const Instant horizon : {now, Instant::max()}) {
    const auto due = [&] {
      return horizon == now || shard.releasing ? shard.notices.KeysDue(horizon)
                                               : std::vector<Word>();
    };
    if (!for_each(due, [&](const Word& acct) { SettleNotice(shard, acct, now, horizon); }))
      return false;
  }
  shard.releasing = false;
  return true;
}

std::pair<Step, const catalog::Rule*> Processor::NextStepOf(const ShardState& shard,
                                                            const catalog::Thing& thing,
                                                            const Word& key, const Entity& entity,
                                                            Instant now) const {
  const bool doubtful = entity.stated() <= shard.holdings.at(thing.name).doubted_at ||
                        shard.roster->Disowns(entity.acct, entity.stated());
  Date wake;
  // Countdowns come first, so the last clear, which words the outcome, is of what the shard saw.
  for (const bool of_countdown : {true, false}) {
    for (const catalog::Rule& rule : thing.rules) {
      const Reading* reading =
          rule.is_countdown() == of_countdown ? entity.ReadingOf(rule.name) : nullptr;
      if (reading == nullptr) continue;
      const Alert* alert =
          reading->alerting ? shard.alerts.Find({entity.alerted(), rule.name, key}) : nullptr;
      if (entity.ending() != nullptr) {
        if (alert == nullptr) continue;
        return {Step::Clear(entity.ending()->removed ? "removed" : "transferred"), &rule};
      }
      const Step step = NextStep({rule, *reading, entity.past.get(), alert, now});
      if (doubtful && step.cause != "expired") continue;
      if (step.action != Step::Action::kWait) return {step, &rule};
      wake = Earlier(wake, step.wake);
    }
  }
  return {Step::Wait(wake), nullptr};
}

void Processor::Settle(ShardState& shard, const catalog::Thing& thing, const Word& key,
                       Instant now) {
  Table<Word, Entity>& table = shard.HoldingsOf(thing).table;
  while (const Entity* entity = table.Find(key)) {
    const auto [step, rule] = NextStepOf(shard, thing, key, *entity, now);
    if (step.action == Step::Action::kWait) return table.SetWake(key, step.wake);
    if (step.action != Step::Action::kClear) {
      announcer_.Tell(shard, {&thing, rule}, key, step, now);
    } else {
      announcer_.Clear(shard, {entity->alerted(), rule->name, key}, now, step.cause,
                       entity->ending() != nullptr ? entity->ending()->removal : "");
    }
  }
}

void Processor::SettleNotice(ShardState& shard, const Word& acct, Instant now, Instant horizon) {
  while (const Notice* notice = shard.notices.Find(acct)) {
    Draft draft(state_, shard, acct);
    if (draft.release_at && draft.release_at <= horizon) {
      announcer_.Notice(shard, std::move(draft), std::max(now, shard.LastNewsOf(acct) + Millis(1)),
                        now);
    } else if (notice->send_at && notice->send_at <= horizon) {
      announcer_.Notice(shard, std::move(draft), {}, now);
    } else {
      return shard.notices.SetWake(acct, Earlier(draft.release_at, notice->send_at));
    }
  }
}

}  // namespace shardwire::watch
