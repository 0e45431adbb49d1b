#include "watch/notices.h"

#include <algorithm>

namespace shardwire::watch {
namespace {

constexpr std::ptrdiff_t kMaxItems = 100;
// Outcomes come last, and a crowd of warnings must not hide them all.
constexpr std::ptrdiff_t kPlacesForOutcomes = 10;

Date GatheredAndQuiet(const State& state, const ShardState& shard, const AlertKey& key,
                      const News& news, Date due_at, bool urgent) {
  const AlertSettings::Notices& settings = state.settings().notices;
  if (!news.waiting_since || catalog::IsLoginRule(key.rule)) return news.waiting_since;
  const Instant gathered = *news.waiting_since + settings.gather;
  if (due_at > news.waiting_since && due_at <= gathered) return news.waiting_since;
  if (urgent || shard.quiet.Find(key.acct) == nullptr) return gathered;
  const Instant quiet_until = *shard.quiet.WakeOf(key.acct);
  const bool too_late = due_at && due_at <= quiet_until + settings.quiet;
  return too_late ? gathered : std::max(gathered, quiet_until);
}

}  // namespace

bool IsUrgent(const State& state, const AlertKey& key, const Alert& alert) {
  const catalog::Rule* rule = state.things().FindRule(key.rule).rule;
  return rule != nullptr && rule->IsUrgent(alert.level);
}

std::pair<int, std::int64_t> UrgencyOf(const AlertKey& key, const Alert& alert, bool is_urgent) {
  const std::int64_t stated = alert.listed ? ToUnixMillis(alert.news.stated_at) : alert.id.millis;
  if (key.rule == catalog::kShardDown) return {0, stated};
  if (catalog::IsLoginRule(key.rule)) return {1, -stated};
  if (alert.due_at) return {2, ToUnixMillis(*alert.due_at)};
  return {is_urgent ? 2 : 3, stated};
}

std::optional<Doubt> DoubtOf(const State& state, const ShardState& shard, const AlertKey& key) {
  const catalog::Thing* thing = state.things().FindRule(key.rule).thing;
  const Entity* entity = thing != nullptr ? shard.Find(thing->name, key.subject) : nullptr;
  return entity != nullptr ? shard.DoubtOf(shard.holdings.at(thing->name), *entity) : std::nullopt;
}

std::optional<Doubt> WhyHeld(const State& state, const ShardState& shard, const AlertKey& key,
                             const Alert& alert) {
  return alert.news.waiting_since ? DoubtOf(state, shard, key) : std::nullopt;
}

Date ReleaseTime(const State& state, const ShardState& shard, const AlertKey& key,
                 const Alert& alert) {
  return std::max(
      GatheredAndQuiet(state, shard, key, alert.news, alert.due_at, IsUrgent(state, key, alert)),
      alert.news.not_before);
}

Date ReleaseTime(const State& state, const ShardState& shard, const AlertKey& key,
                 const Outcome& outcome) {
  return GatheredAndQuiet(state, shard, key, outcome.news, outcome.reclaim_by, false);
}

Draft::Draft(const State& state, const ShardState& shard, const Word& account) : acct(account) {
  ForEachOf(shard.alerts, acct, [&](const AlertKey& key, const Alert& alert) {
    if (!alert.listed) return;
    const bool held = WhyHeld(state, shard, key, alert).has_value();
    items.push_back({&key, &alert.news, &alert, nullptr, held, IsUrgent(state, key, alert)});
    if (!held) release_at = Earlier(release_at, ReleaseTime(state, shard, key, alert));
  });
  const auto first_outcome = std::ssize(items);
  ForEachOf(shard.outcomes, acct, [&](const AlertKey& key, const Outcome& outcome) {
    items.push_back({&key, &outcome.news, nullptr, &outcome});
    release_at = Earlier(release_at, ReleaseTime(state, shard, key, outcome));
  });
  std::ranges::stable_sort(items.begin() + first_outcome, items.end(), {},
                           [](const Item& item) { return item.key->subject.view(); });
}

std::ptrdiff_t Draft::Shorten() {
  const auto urgency = [](const Item& item) {
    return item.outcome != nullptr ? std::pair(4, -ToUnixMillis(item.news->stated_at))
                                   : UrgencyOf(*item.key, *item.alert, item.urgent);
  };
  std::ranges::stable_sort(items, {}, urgency);
  const std::ptrdiff_t more = std::ssize(items) - kMaxItems;
  if (more <= 0) return 0;
  const auto outcomes = std::ranges::find_if(items, &Item::outcome);
  const auto room =
      items.begin() + kMaxItems - std::min(kPlacesForOutcomes, items.end() - outcomes);
  if (room < outcomes) items.erase(room, outcomes);
  items.resize(kMaxItems);
  return more;
}

}  // namespace shardwire::watch
