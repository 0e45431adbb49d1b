#include "watch/rules.h"

#include "base/units.h"

namespace shardwire::watch {
namespace {

Symbol LevelOf(Millis lead) { return Symbol(FormatDuration(lead)); }

Step Ended(const Case& one, std::string_view cause = "resolved") {
  return one.alert != nullptr ? Step::Clear(cause) : Step::Wait();
}

// A rollback has brought the date well forward, so what the player was told is too late.
bool RolledBackEarlier(const Case& one) {
  if (one.alert == nullptr || !one.reading.by_new_boot || !one.reading.due_at) return false;
  return (one.alert->raised_for ? one.alert->raised_for : one.alert->due_at) >
         *one.reading.due_at + std::chrono::hours(1);
}

const Past::Raise* LastRaise(const Case& one, Millis lead) {
  if (one.past == nullptr) return nullptr;
  const auto* const found =
      std::ranges::find_if(one.past->raises, [&, level = LevelOf(lead)](const Past::Raise& raise) {
        return raise.rule == one.rule.name && raise.level == level;
      });
  return found == one.past->raises.end() ? nullptr : found;
}

Instant EarliestRaise(const Case& one, Millis lead) {
  if (one.past == nullptr) return kAtOnce;
  const Instant after_grace =
      one.past->appeared_at ? *one.past->appeared_at + one.rule.grace : kAtOnce;
  const Past::Raise* last = LastRaise(one, lead);
  const Instant reached_at = *one.reading.due_at - lead;
  // A rollback may have undone what answered the last raise.
  if (last == nullptr || (one.reading.by_new_boot && one.past->stated_at >= reached_at))
    return after_grace;
  const Instant held_at = std::max(one.past->stated_at, reached_at);
  const Instant half_way = held_at + (*one.reading.due_at - held_at) / 2;
  return std::max(after_grace, std::min(last->at + one.rule.repeat_after, half_way));
}

// A level is a lead: how long before the date it is reached.
Step NextInCountdown(const Case& one) {
  const auto& [rule, reading, past, alert, now] = one;
  const bool told_last = alert != nullptr && alert->level.view() == rule.mark.name;
  // With no date before, the last level has another cause than the one that this rule warns of.
  if (reading.marked && reading.has_had_date)
    return told_last ? Step::Wait() : Step::Raise(Symbol(rule.mark.name));
  if (told_last || !reading.due_at) return Ended(one);

  const Instant due_at = *reading.due_at;
  std::optional<Millis> reached;  // The nearest to the date.
  Date next_at;
  for (const Millis lead : rule.leads) {
    if (now >= due_at - lead) {
      reached = std::min(reached.value_or(lead), lead);
    } else {
      next_at = Earlier(next_at, due_at - lead);
    }
  }
  if (reached && RolledBackEarlier(one)) return Step::Raise(LevelOf(*reached));
  const Millis announced =
      alert != nullptr ? ParseDuration(alert->level.view()).value_or(Millis::max()) : Millis::max();
  if (alert != nullptr && !reached && std::ranges::count(rule.leads, announced) == 0)
    return Ended(one, "expired");
  const Instant told_due = alert != nullptr ? alert->due_at.get().value_or(Instant()) : Instant();
  if (alert != nullptr && alert->clock_went_back && told_due - now > announced &&
      reached.value_or(Millis::max()) > announced)
    return reached && LastRaise(one, *reached) != nullptr ? Step::Update(LevelOf(*reached))
                                                          : Ended(one);
  if (reached && *reached < announced) {
    const Instant earliest = EarliestRaise(one, *reached);
    if (now >= earliest) return Step::Raise(LevelOf(*reached));
    next_at = Earlier(next_at, earliest);
  }
  if (alert == nullptr || std::chrono::abs(due_at - told_due) <= rule.drift)
    return Step::Wait(next_at);
  // Naming a farther level is what arms the nearer ones again.
  return reached ? Step::Update(LevelOf(std::max(*reached, announced))) : Ended(one);
}

bool DateHasChanged(const Case& one) {
  const Date due_at = one.reading.due_at;
  if (due_at && one.alert->due_at)
    return std::chrono::abs(*due_at - *one.alert->due_at) > one.rule.drift;
  // At the end there may be no date any more: it came, and did not change.
  return due_at != one.alert->due_at && (due_at || one.reading.stage != one.rule.end);
}

// It follows the stage that the shard reports, never a date.
Step NextByStage(const Case& one) {
  const catalog::Rule& rule = one.rule;
  const std::ptrdiff_t rank = rule.RankOf(one.reading.stage);
  std::ptrdiff_t reached = -1;
  for (const Symbol level : rule.levels) {
    if (rank >= rule.RankOf(level)) reached = std::max(reached, rule.RankOf(level));
  }
  const std::ptrdiff_t announced = one.alert != nullptr ? rule.RankOf(one.alert->level) : -1;
  // Where the stage has not improved, its level has gone from the rule.
  if (reached < 0) return Ended(one, rank >= announced ? "expired" : "resolved");
  if ((reached > announced || RolledBackEarlier(one)) && rank < rule.end_rank())
    return Step::Raise(rule.stages[reached]);
  if (announced >= 0 &&
      (reached < announced || DateHasChanged(one) || one.reading.marked != one.alert->marked))
    return Step::Update(rule.stages[std::min(reached, announced)]);
  return Step::Wait();
}

}  // namespace

Step NextStep(const Case& one) {
  if (!one.rule.enabled) return Ended(one, "expired");
  return one.rule.is_countdown() ? NextInCountdown(one) : NextByStage(one);
}

}  // namespace shardwire::watch
