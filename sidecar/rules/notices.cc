#include "rules/notices.h"

#include <algorithm>

#include "base/status.h"

namespace shardwire::rules {
namespace {

constexpr std::ptrdiff_t kMaxItems = 100;
// Outcomes come last, and a crowd of warnings must not hide them all.
constexpr std::ptrdiff_t kPlacesForOutcomes = 10;

bool IsIdoc(const Alert& alert) { return alert.level == NameOf(Stage::kIdoc); }

std::optional<Instant> GatheredAndQuiet(const NoticeBook& book, const Alert& alert,
                                        const News& news, const AlertSettings::Notices& settings) {
  if (!news.waiting_since || IsLoginRule(alert.rule)) return news.waiting_since;
  const Instant gathered = *news.waiting_since + settings.gather;
  const std::optional<Instant> due_at = Earlier(alert.due_at, news.reclaim_by);
  if (due_at > news.waiting_since && due_at <= gathered) return news.waiting_since;
  if (IsIdoc(alert) || book.quiet.Find(alert.acct) == nullptr) return gathered;
  const Instant quiet_until = book.quiet.WakeOf(alert.acct).value();
  const bool too_late = due_at && due_at <= quiet_until + settings.quiet;
  return too_late ? gathered : std::max(gathered, quiet_until);
}

}  // namespace

const Alert& StandingAlert(const ShardState& shard, const ItemKey& key) {
  const Property* property =
      IsLoginRule(key.rule) ? nullptr : shard.holdings(HoldingsOf(key.rule)).table.Find(key.serial);
  const Alert* alert = property != nullptr ? property->AlertOf(key.rule)
                                           : shard.login_alerts.Find({key.acct, key.rule, key.ip});
  SW_ASSERT(alert != nullptr);
  return *alert;
}

std::optional<Doubt> WhyHeld(const ShardState& shard, const ItemKey& key, const News& news) {
  if (!news.waiting_since || IsLoginRule(key.rule)) return std::nullopt;
  const Of of = HoldingsOf(key.rule);
  return shard.DoubtOf(of, *shard.holdings(of).table.Find(key.serial));
}

std::optional<Instant> ReleaseTime(const NoticeBook& book, const Alert& alert, const News& news,
                                   const AlertSettings::Notices& settings) {
  return std::max(GatheredAndQuiet(book, alert, news, settings), news.not_before);
}

Draft::Draft(const ShardState& shard, const std::string& acct,
             const AlertSettings::Notices& settings)
    : Draft(shard, acct) {
  ForEachItemOf(shard.notices.standing, acct, [&](const ItemKey& key, const News& news) {
    items_.push_back(
        {&StandingAlert(shard, key), &news, nullptr, WhyHeld(shard, key, news).has_value()});
  });
  ForEachItemOf(shard.notices.outcomes, acct, [&](const ItemKey&, const Outcome& outcome) {
    items_.push_back({&outcome.alert, &outcome.news, &outcome});
  });
  for (const Item& item : items_) {
    if (item.held) continue;
    release_at_ =
        Earlier(release_at_, ReleaseTime(shard.notices, *item.alert, *item.news, settings));
  }
}

void Draft::Write(JsonWriter& json, std::optional<Instant> news_at) {
  const auto told_at = [news_at](const Item& item) {
    return news_at && item.news->waiting_since && !item.held ? news_at : item.news->told_at;
  };
  std::optional<Instant> latest;
  for (const Item& item : items_) latest = std::max(latest, told_at(item));

  const auto urgency = [](const Item& item) {
    const Alert& alert = *item.alert;
    const std::int64_t stated = ToUnixMillis(item.news->stated_at);
    if (item.outcome != nullptr) return std::pair(3, -stated);
    if (IsLoginRule(alert.rule)) return std::pair(0, -stated);
    if (alert.due_at) return std::pair(1, ToUnixMillis(*alert.due_at));
    return std::pair(IsIdoc(alert) ? 1 : 2, stated);
  };
  std::ranges::stable_sort(items_, {}, urgency);
  const std::ptrdiff_t more = std::ssize(items_) - kMaxItems;
  if (more > 0) {
    const auto outcomes = std::ranges::find_if(items_, &Item::outcome);
    const auto room =
        items_.begin() + kMaxItems - std::min(kPlacesForOutcomes, items_.end() - outcomes);
    if (room < outcomes) items_.erase(room, outcomes);
    items_.resize(kMaxItems);
  }

  json.Field("acct", acct_);
  // What stands after a removal is not the removed owner's.
  if (owner_ != nullptr && (!owner_->gone || empty())) json.Field("acctCreated", owner_->created);
  json.Field("newsAt", latest).BeginArray("items");
  for (const Item& item : items_) {
    item.alert->Write(json.BeginObject());
    if (item.outcome != nullptr) json.MembersOf(item.outcome->members);
    if (item.held) json.Field("doubtful", true);
    json.Field("at", item.news->stated_at).Field("newsAt", told_at(item)).EndObject();
  }
  json.EndArray();
  if (more > 0) json.Field("more", more);
}

}  // namespace shardwire::rules
