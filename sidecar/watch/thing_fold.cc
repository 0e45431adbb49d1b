#include "watch/thing_fold.h"

#include <charconv>

#include "base/counters.h"
#include "event/own_kinds.h"
#include "json/writer.h"
#include "watch/logins.h"
#include "watch/notice_fold.h"
#include "watch/wording.h"

namespace shardwire::watch {
namespace {

void NoteInSweep(Holdings& holdings, const Fact& fact) {
  Sweep& sweep = holdings.sweep;
  if (fact.type == Fact::Type::kSweepBegin) {
    sweep = {.open = true, .sound = true, .began_at = fact.position};
  } else if (fact.type == Fact::Type::kSweepEnd) {
    holdings.swept_before = true;
    const bool complete = fact.derived.complete.value_or(false) && sweep.sound;
    if (complete) holdings.whole_since = sweep.began_at;
    sweep = complete ? Sweep{.closing = true, .listed = std::move(sweep.listed)} : Sweep();
  } else if (sweep.sound && !fact.key.empty()) {
    (fact.type == Fact::Type::kRemoved ? sweep.removed : sweep.listed)
        .insert(StableHash(fact.key.view()));
    sweep.sound = sweep.listed.size() + sweep.removed.size() <= kMaxEntities;
  }
}

Date DueIn(const Fact& fact, const Pointer& due) {
  if (due.empty()) return {};
  return due.steps[0] == "derived" ? fact.derived.DateNamed(due.steps.back())
                                   : due.HolderIn(fact.data).Time(due.steps.back());
}

Symbol StageIn(const Fact& fact, const catalog::Rule& rule) {
  if (!rule.unless_owner.empty() &&
      (fact.acct.empty() || LowerCase(rule.unless_owner.TextIn(fact.data)) == fact.acct.view()))
    return {};
  const auto found = std::ranges::find(rule.stages, rule.stage.TextIn(fact.data), &Symbol::view);
  return found == rule.stages.end() ? Symbol() : *found;
}

// Returns whether the date has moved, or a new boot has stated it.
bool Read(const Fact& fact, const catalog::Rule& rule, bool first_in_boot, Reading& reading) {
  const Date due_at = DueIn(fact, rule.due);
  const Date before = std::exchange(reading.due_at, due_at);
  const bool moved =
      due_at && before ? std::chrono::abs(*due_at - *before) > rule.drift : due_at != before;
  if (moved || first_in_boot) reading.by_new_boot = first_in_boot;
  reading.stage = StageIn(fact, rule);
  reading.marked = rule.mark.HoldsIn(fact.data);
  reading.has_had_date = reading.has_had_date || due_at;
  return moved || first_in_boot;
}

bool HasRoomFor(const Holdings& holdings, const Word& key) {
  const bool has_room = holdings.table.size() < kMaxEntities || holdings.table.Find(key) != nullptr;
  if (!has_room) Count(Counter::kPropertiesUntracked);
  return has_room;
}

}  // namespace

AlertId AlertId::Parse(std::string_view text) {
  const std::size_t last = text.rfind('.');
  AlertId id;
  std::from_chars(text.data() + text.rfind('.', last - 1) + 1, text.data() + text.size(),
                  id.millis);
  std::from_chars(text.data() + last + 1, text.data() + text.size(), id.number);
  return id;
}

void ThingFold::OnThing(const Fact& fact) {
  Holdings& holdings = shard_.HoldingsOf(*fact.thing);
  NoteInSweep(holdings, fact);
  if (fact.key.empty()) return;
  if (fact.type == Fact::Type::kListing && HasRoomFor(holdings, fact.key))
    OnListing(holdings, fact);
  if (fact.type == Fact::Type::kRemoved) OnRemoval(holdings, fact);
  if (fact.type == Fact::Type::kRejected && holdings.table.Find(fact.key) != nullptr)
    holdings.table.Edit(fact.key).EditPast().rejected = true;
}

void ThingFold::OnUnwatched(const Route& route, Position position) {
  Holdings& holdings = shard_.holdings[NameOfUnwatched(route.topic)];
  holdings.topic = route.topic;
  if (route.tombstone) return Forget(holdings, route.subject);
  if (HasRoomFor(holdings, route.subject))
    state_.held().Move(holdings.table.Edit(route.subject).position, position);
}

void ThingFold::OnReplaced(const Route& route, Position position) {
  for (auto& [name, holdings] : shard_.holdings) {
    if (holdings.topic != route.topic || holdings.table.Find(route.subject) == nullptr) continue;
    if (route.tombstone) {
      Forget(holdings, route.subject);
      continue;
    }
    Entity& entity = holdings.table.Edit(route.subject);
    entity.EditPast().stated = entity.stated();
    state_.held().Move(entity.position, position);
  }
  if (route.topic == kNoticesTopic && shard_.notices.Find(route.subject) != nullptr)
    state_.held().Move(shard_.notices.Edit(route.subject).position, position);
}

void ThingFold::OnListing(Holdings& holdings, const Fact& fact) {
  if (holdings.is_off) holdings.turned_off_at = fact.position;
  Entity& entity = holdings.table.Edit(fact.key);
  // Keys are reused, so with another owner it is as good as another thing.
  if ((entity.position == 0 && !entity.has_alert()) || entity.acct != fact.acct ||
      shard_.roster->Disowns(entity.acct, entity.stated())) {
    const Word former = entity.alerted();
    entity.past.reset();
    if (entity.has_alert())
      entity.EditPast().ending = std::make_unique<Past::Ending>(Past::Ending{.former = former});
    if (!holdings.sweep.open) entity.EditPast().appeared_at = shard_.clock;
    for (Reading& reading : entity.readings) reading.has_had_date = false;
    entity.acct = fact.acct;
    NoticeFold(state_, shard_).OnAppeared({fact.acct, fact.thing->name, fact.key});
  }
  if (entity.has_alert() && shard_.DoubtOf(holdings, entity)) {
    for (const Reading& reading : entity.readings)
      NoticeFold(state_, shard_)
          .OnRestated({entity.alerted(), reading.rule, fact.key}, holdings.sweep.open);
  }
  const bool first_in_boot = entity.stated() < shard_.booted_at;
  if (entity.past) {
    entity.past->stated = 0;
    entity.past->rejected = false;
  }
  state_.held().Move(entity.position, fact.position);
  for (const catalog::Rule& rule : fact.thing->rules) {
    if (Read(fact, rule, first_in_boot, entity.EditReading(rule.name)) && entity.past)
      entity.past->stated_at = shard_.clock;
  }
}

void ThingFold::OnRemoval(Holdings& holdings, const Fact& fact) {
  const Entity* known = holdings.table.Find(fact.key);
  if (known == nullptr || !known->has_alert()) return Forget(holdings, fact.key);
  Entity& entity = holdings.table.Edit(fact.key);
  entity.EditPast().ending =
      std::make_unique<Past::Ending>(Past::Ending{true, entity.alerted(), RemovalOf(fact.data)});
}

void ThingFold::Forget(Holdings& holdings, const Word& key) {
  if (holdings.table.Find(key) == nullptr) return;
  Entity& entity = holdings.table.Edit(key);
  state_.held().Move(entity.position, 0);
  WithdrawAlerts(entity, key);
  holdings.table.Erase(key);
}

void ThingFold::WithdrawAlerts(Entity& entity, const Word& key) {
  for (Reading& reading : entity.readings) {
    if (std::exchange(reading.alerting, false)) Withdraw({entity.alerted(), reading.rule, key});
  }
}

void ThingFold::Withdraw(const AlertKey& key) {
  if (shard_.alerts.Find(key) == nullptr) return;
  Alert& alert = shard_.alerts.Edit(key);
  if (alert.listed) NoticeFold(state_, shard_).OnUnlisted(key.acct, shard_.clock);
  state_.held().Move(alert.position, 0);
  shard_.alerts.Erase(key);
}

AlertKey ThingFold::KeyOf(const Fact& alert, const catalog::Thing* thing) const {
  AlertKey key{alert.data.Text("acct"), Symbol(alert.data.Text("rule"))};
  if (thing != nullptr) {
    key.subject = SubjectOf(alert.data, thing->key);
  } else if (!catalog::IsLoginRule(key.rule) && key.rule != catalog::kShardDown) {
    key.subject = alert.data.Text("alertId");
  } else if (key.rule == catalog::kLoginNewAddress) {
    key.subject = alert.data.Text("ip");
  }
  if (alert.type != Fact::Type::kCleared || shard_.alerts.Find(key) != nullptr) return key;
  // The overlay no longer says where this rule's key is.
  const AlertId id = AlertId::Parse(alert.data.Text("alertId"));
  shard_.alerts.ForEachFrom({key.acct, key.rule}, [&](const AlertKey& other, const Alert& one) {
    const bool is_near = other.acct == key.acct && other.rule == key.rule;
    if (is_near && one.id == id) key = other;
    return is_near && one.id != id;
  });
  return key;
}

void ThingFold::OnAlert(const Fact& fact) {
  const catalog::Things::RuleOf of = state_.things().FindRule(Symbol(fact.data.Text("rule")));
  const AlertKey key = KeyOf(fact, of.thing);
  const bool is_raise = fact.type == Fact::Type::kRaised;
  if (key.rule == catalog::kShardDown) {
    shard_.down = shard_.releasing = is_raise;
  } else if (is_raise) {
    ++shard_.alerts_opened;
  }
  if (fact.type == Fact::Type::kCleared) return OnClear(fact, key, of);

  const Symbol level(fact.data.Text("level"));
  bool marked = false;
  if (of.thing != nullptr) {
    // Where a repair has lost its listing or a clear, the alert must still be cleared one day.
    Entity& entity = shard_.HoldingsOf(*of.thing).table.Edit(key.subject);
    if (entity.position == 0 && !entity.has_alert()) entity.acct = key.acct;
    if (entity.alerted() != key.acct) {
      WithdrawAlerts(entity, key.subject);
      entity.EditPast().ending =
          key.acct == entity.acct
              ? nullptr
              : std::make_unique<Past::Ending>(Past::Ending{.former = key.acct});
    }
    Reading& reading = entity.EditReading(key.rule);
    reading.alerting = true;
    marked = reading.marked;
    if (is_raise && of.rule->is_countdown()) {
      Past& past = entity.EditPast();
      auto* const last = std::ranges::find_if(past.raises, [&](const Past::Raise& one) {
        return one.rule == key.rule && one.level == level;
      });
      (last != past.raises.end() ? *last : past.raises.emplace_back()) = {key.rule, level,
                                                                          fact.time};
    }
  }
  Alert& alert = shard_.alerts.Edit(key);
  alert.id = AlertId::Parse(fact.data.Text("alertId"));
  alert.level = level;
  alert.due_at = fact.data.Time("dueAt");
  if (is_raise || alert.position == 0) alert.raised_for = alert.due_at;
  alert.marked = marked;
  alert.clock_went_back = false;
  state_.held().Move(alert.position, fact.position);
  NoticeFold(state_, shard_).OnAlert(fact, key, alert);
  if (catalog::IsLoginRule(key.rule))
    shard_.alerts.SetWake(key, ExpiryOfNew(shard_, key, state_.settings()));
}

void ThingFold::OnClear(const Fact& fact, const AlertKey& key, catalog::Things::RuleOf of) {
  if (shard_.alerts.Find(key) != nullptr) {
    Alert& alert = shard_.alerts.Edit(key);
    if (std::exchange(alert.listed, false))
      NoticeFold(state_, shard_).OnClear(fact, key, alert.news, of);
    Withdraw(key);
  }
  if (of.thing == nullptr || shard_.Find(of.thing->name, key.subject) == nullptr) return;
  Holdings& holdings = shard_.HoldingsOf(*of.thing);
  Entity& entity = holdings.table.Edit(key.subject);
  if (entity.alerted() == key.acct) entity.EditReading(key.rule).alerting = false;
  if (entity.has_alert() || entity.ending() == nullptr) return;
  if (std::exchange(entity.past->ending, nullptr)->removed) Forget(holdings, key.subject);
}

void ThingFold::OnUnwarnedOutcome(const Fact& note) {
  const catalog::Things::RuleOf of = state_.things().FindRule(Symbol(note.data.Text("rule")));
  ++shard_.alerts_opened;
  if (of.thing != nullptr) NoticeFold(state_, shard_).OnClear(note, KeyOf(note, of.thing), {}, of);
}

// Times that lie ahead of a clock that has stepped back would hold alerts until it caught up.
void ThingFold::OnClockWentBack(Instant now) {
  for (auto& [name, holdings] : shard_.holdings) {
    const auto matters = [](const Word&, const Entity& entity) {
      return entity.past || entity.has_alert() ||
             std::ranges::any_of(entity.readings, &Reading::has_had_date);
    };
    for (const Word& key : holdings.table.KeysWhere(matters)) {
      holdings.table.SetWake(key, now);
      Past* const past = holdings.table.Edit(key).past.get();
      if (past == nullptr) continue;
      if (past->appeared_at > now) past->appeared_at = now;
      past->stated_at = std::min(past->stated_at, now);
      const auto is_ahead = [now](const Past::Raise& raise) { return raise.at > now; };
      past->raises.erase(std::remove_if(past->raises.begin(), past->raises.end(), is_ahead),
                         past->raises.end());
    }
  }
  for (const AlertKey& key : shard_.alerts.Keys()) shard_.alerts.Edit(key).clock_went_back = true;
}

// What a topic holds stays, whether a thing has come to watch it or has gone.
void ThingFold::OnThingsChanged() {
  const catalog::Things& things = state_.things();
  std::vector<std::pair<Symbol, Symbol>> renames;
  for (const auto& [name, holdings] : shard_.holdings) {
    const catalog::Thing* heir = things.OnTopic(holdings.topic);
    if (things.Named(name.view()) == nullptr)
      renames.emplace_back(name, heir != nullptr ? heir->name : NameOfUnwatched(holdings.topic));
  }
  for (const auto& [from, to] : renames) {
    if (shard_.holdings.contains(to)) continue;
    auto node = shard_.holdings.extract(from);
    node.key() = to;
    shard_.holdings.insert(std::move(node));
  }
  for (auto& [name, holdings] : shard_.holdings) {
    if (const catalog::Thing* thing = things.Named(name.view())) holdings.topic = thing->topic;
  }
}

}  // namespace shardwire::watch
