#include "rules/queries.h"

#include <algorithm>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "base/status.h"

namespace shardwire::rules {
namespace {

using std::chrono::hours;

// Tells a page's `next` from a journal cursor, which would silently skip alerts.
constexpr std::string_view kAlertPlace = "alert.";

absl::Status NotAPlace() {
  return Invalid("after takes the `next` of an earlier page of this route");
}

// A Property or an Alert.
bool Matches(const auto& thing, std::optional<Serial> serial, const StateQuery& query) {
  return (query.acct.empty() || thing.acct == query.acct) &&
         (query.map.empty() || absl::EqualsIgnoreCase(thing.map, query.map)) &&
         (!query.serial || serial == query.serial) &&
         (!query.due_before || (thing.due_at && thing.due_at < query.due_before));
}

void ForEachAlert(const ShardState& shard, absl::FunctionRef<void(const Alert&)> visit) {
  if (shard.down) visit(*shard.down);
  shard.login_alerts.ForEachFrom({}, [visit](const LoginAlertKey&, const Alert& alert) {
    visit(alert);
    return true;
  });
  for (const Of of : kBothOf) {
    shard.holdings(of).table.ForEachFrom({}, [visit](Serial, const Property& property) {
      if (property.alert) visit(*property.alert);
      return true;
    });
  }
}

absl::StatusOr<std::vector<Selected>> SelectProperties(const State& state, Of of,
                                                       const StateQuery& query) {
  const std::string after_shard = query.after.substr(0, query.after.find('.'));
  const std::optional<Serial> after_serial =
      ParseSerial(query.after.substr(query.after.find('.') + 1));
  if (!query.after.empty() && (!after_serial || after_shard == query.after)) return NotAPlace();
  std::vector<Selected> page;
  for (auto at = state.shards().lower_bound(after_shard); at != state.shards().end(); ++at) {
    const std::string& name = at->first;
    if (!query.shard.empty() && name != query.shard) continue;
    const std::optional<Serial> passed = name == after_shard ? after_serial : std::nullopt;
    at->second.holdings(of).table.ForEachFrom(
        passed.value_or(0), [&](Serial serial, const Property& property) {
          if (page.size() > query.limit) return false;
          if (serial != passed && Matches(property, serial, query) &&
              (!query.stage || property.stage == query.stage)) {
            page.push_back({property.position, Cat(name, ".", FormatSerial(serial))});
          }
          return true;
        });
  }
  return page;
}

absl::StatusOr<std::vector<Selected>> SelectAlerts(const State& state, const StateQuery& query) {
  if (!query.rule.empty() && std::count(kRuleNames.begin(), kRuleNames.end(), query.rule) == 0) {
    return Invalid("unknown rule; did you mean \"",
                   Nearest(query.rule, {kRuleNames.begin(), kRuleNames.end()}), "\"?");
  }
  if (!query.after.empty() && !query.after.starts_with(kAlertPlace)) return NotAPlace();
  const std::string after = query.after.empty() ? "" : query.after.substr(kAlertPlace.size());
  std::vector<const Alert*> found;
  for (const auto& [name, shard] : state.shards()) {
    if (!query.shard.empty() && name != query.shard) continue;
    ForEachAlert(shard, [&](const Alert& alert) {
      const bool of_rule = query.rule.empty() || NameOf(alert.rule) == query.rule;
      if (of_rule && alert.id > after && Matches(alert, alert.serial, query))
        found.push_back(&alert);
    });
  }
  const auto end =
      found.begin() + static_cast<std::ptrdiff_t>(std::min(found.size(), query.limit + 1));
  std::partial_sort(found.begin(), end, found.end(),
                    [](const Alert* a, const Alert* b) { return a->id < b->id; });
  std::vector<Selected> page;
  for (auto at = found.begin(); at != end; ++at)
    page.push_back({(*at)->position, Cat(kAlertPlace, (*at)->id)});
  return page;
}

std::size_t TimeLeftIndex(const Property& vendor, Instant now) {
  constexpr std::array kEdges = {hours(0), hours(24), hours(72), hours(7 * 24)};
  if (!vendor.due_at) return WorldSummary::kTimeLeftNames.size() - 1;
  return std::count_if(kEdges.begin(), kEdges.end(),
                       [&](hours edge) { return *vendor.due_at - now > edge; });
}

}  // namespace

absl::StatusOr<std::vector<Selected>> Select(const State& state, const StateQuery& query) {
  if (query.what == StateQuery::What::kAlerts) return SelectAlerts(state, query);
  if (query.what == StateQuery::What::kRejections) {
    std::vector<Selected> page;
    for (const Position position : state.rejections()) page.push_back({position});
    return page;
  }
  return SelectProperties(
      state, query.what == StateQuery::What::kHouses ? Of::kHouses : Of::kVendors, query);
}

WorldSummary Summarise(const State& state) {
  WorldSummary summary;
  for (const auto& entry : state.shards()) {
    const ShardState& shard = entry.second;
    shard.houses.table.ForEachFrom({}, [&](Serial, const Property& house) {
      ++summary.houses_by_stage.at(static_cast<std::size_t>(house.stage));
      return true;
    });
    shard.vendors.table.ForEachFrom({}, [&](Serial, const Property& vendor) {
      ++summary.vendors_by_time_left.at(TimeLeftIndex(vendor, shard.clock));
      return true;
    });
    ForEachAlert(shard, [&](const Alert& alert) { ++summary.alerts_by_rule[NameOf(alert.rule)]; });
  }
  return summary;
}

}  // namespace shardwire::rules
