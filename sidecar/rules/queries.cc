#include "rules/queries.h"

#include <algorithm>
#include <functional>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "rules/notices.h"

namespace shardwire::rules {
namespace {

using std::chrono::hours;

// Tells a page's `next` from a journal cursor, which would silently skip alerts.
constexpr std::string_view kAlertPlace = "alert.";
constexpr std::string_view kUrgentPlace = "urgent.";

absl::Status NotAPlace() {
  return Invalid("after takes the `next` of an earlier page of this route");
}

bool IsNamed(const Shown& shown, const std::string& text) {
  if (!shown) return false;
  thread_local simdjson::dom::parser parser;
  const Fields names(parser.parse(*shown).value_unsafe());
  return std::ranges::any_of(std::array{"name", "ownerName", "vendorName"}, [&](const char* field) {
    return absl::StrContains(LowerCase(names.Text(field)), text);
  });
}

// A Property or an Alert.
bool Matches(const ShardState& shard, const auto& thing, std::optional<Serial> serial,
             const StateQuery& query) {
  return (query.acct.empty() ||
          (thing.acct == query.acct && !shard.roster->Disowns(thing.acct, thing.position))) &&
         (query.map.empty() || absl::EqualsIgnoreCase(thing.map, query.map)) &&
         (!query.serial || serial == query.serial) &&
         (!query.due_before || (thing.due_at && thing.due_at < query.due_before)) &&
         (query.text.empty() || absl::StrContains(thing.acct, query.text) ||
          (serial && serial == ParseSerial(query.text)) || IsNamed(thing.shown, query.text));
}

std::vector<std::string> ShardNames(const State& state, const std::string& only) {
  const std::lock_guard lock(state.mutex());
  std::vector<std::string> names;
  for (const auto& [name, shard] : state.shards()) {
    if (only.empty() || name == only) names.push_back(name);
  }
  return names;
}

// Calls `step` under the lock until it returns false, or the shard is gone.
void InSteps(const State& state, const std::string& name,
             absl::FunctionRef<bool(const ShardState&)> step) {
  for (bool more = true; more;) {
    const std::lock_guard lock(state.mutex());
    const auto shard = state.shards().find(name);
    more = shard != state.shards().end() && step(shard->second);
  }
}

// Visits a few entries from `next` on, and moves `next` past them. Returns whether to go on.
template <typename Key, typename Value, typename Visit>
bool VisitSome(const Table<Key, Value>& table, Key& next, Visit visit) {
  constexpr int kEntriesPerStep = 128;
  int left = kEntriesPerStep;
  table.ForEachFrom(Key(next), [&](const Key& key, const Value& value) {
    if (left-- > 0) return visit(key, value);
    next = key;
    return false;
  });
  return left < 0;
}

void ForEachProperty(const State& state, const std::string& name, Of of, Serial next,
                     absl::FunctionRef<bool(const ShardState&, Serial, const Property&)> visit) {
  InSteps(state, name, [&](const ShardState& shard) {
    return VisitSome(shard.holdings(of).table, next, [&](Serial serial, const Property& property) {
      return visit(shard, serial, property);
    });
  });
}

void ForEachAlert(const State& state, const std::string& name,
                  absl::FunctionRef<void(const ShardState&, const Alert&)> visit) {
  InSteps(state, name, [&](const ShardState& shard) {
    if (shard.down) visit(shard, *shard.down);
    return false;
  });
  LoginAlertKey next;
  InSteps(state, name, [&](const ShardState& shard) {
    return VisitSome(shard.login_alerts, next, [&](const LoginAlertKey&, const Alert& alert) {
      visit(shard, alert);
      return true;
    });
  });
  for (const Of of : kBothOf) {
    ForEachProperty(state, name, of, 0,
                    [visit](const ShardState& shard, Serial, const Property& one) {
                      for (const Alert* alert : one.alerts()) {
                        if (alert != nullptr) visit(shard, *alert);
                      }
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
  for (const std::string& name : ShardNames(state, query.shard)) {
    if (name < after_shard) continue;
    const std::optional<Serial> passed = name == after_shard ? after_serial : std::nullopt;
    const auto consider = [&](const ShardState& shard, Serial serial, const Property& property) {
      if (page.size() > query.limit) return false;
      if (serial != passed && Matches(shard, property, serial, query) &&
          (!query.stage || property.stage == query.stage)) {
        page.push_back({property.position, Cat(name, ".", FormatSerial(serial))});
      }
      return true;
    };
    ForEachProperty(state, name, of, passed.value_or(0), consider);
  }
  return page;
}

// Text that sorts as the alerts should. It does not depend on a clock, so pages fit together.
std::string UrgencyOf(const Alert& alert) {
  if (alert.rule == AlertRule::kShardDown) return "0.";
  if (alert.due_at) {
    const std::int64_t due = std::max<std::int64_t>(0, alert.due_at->time_since_epoch().count());
    return Cat("1.", absl::Dec(due, absl::kZeroPad16), ".");
  }
  const bool is_grave = alert.level == "IDOC" || alert.rule == AlertRule::kLoginAfterFailures;
  return is_grave ? "2." : "3.";
}

absl::StatusOr<std::vector<Selected>> SelectAlerts(const State& state, const StateQuery& query) {
  if (!query.rule.empty() && std::count(kRuleNames.begin(), kRuleNames.end(), query.rule) == 0) {
    return Invalid("unknown rule; did you mean \"",
                   Nearest(query.rule, {kRuleNames.begin(), kRuleNames.end()}), "\"?");
  }
  const std::string_view place = query.by_urgency ? kUrgentPlace : kAlertPlace;
  if (!query.after.empty() && !query.after.starts_with(place)) return NotAPlace();
  std::map<std::string, Position> first;
  for (const std::string& name : ShardNames(state, query.shard)) {
    ForEachAlert(state, name, [&](const ShardState& shard, const Alert& alert) {
      const bool of_rule = query.rule.empty() || NameOf(alert.rule) == query.rule;
      if (!of_rule || !Matches(shard, alert, alert.serial, query)) return;
      std::string key = Cat(place, query.by_urgency ? UrgencyOf(alert) : "", alert.id);
      if (key <= query.after || (first.size() > query.limit && key > first.rbegin()->first)) return;
      first[std::move(key)] = alert.position;
      if (first.size() > query.limit + 1) first.erase(std::prev(first.end()));
    });
  }
  std::vector<Selected> page;
  page.reserve(first.size());
  for (const auto& [key, position] : first) page.push_back({position, key});
  return page;
}

// Goes through a table whose keys hold a name. `key_of` and `name_of` go from one to the other, and
// `choose` gives an entry's event, or 0 to pass over it, or nothing at the end.
absl::StatusOr<std::vector<Selected>> SelectNamed(const State& state, const StateQuery& query,
                                                  auto table_of, auto key_of, auto name_of,
                                                  auto choose) {
  // In hex, so that any name passes through an address as it is.
  const std::vector<std::string> after = absl::StrSplit(query.after, '.');
  if (!query.after.empty() &&
      (after.size() != 2 || !std::ranges::all_of(after[1], absl::ascii_isxdigit)))
    return NotAPlace();

  std::vector<Selected> page;
  for (const std::string& shard : ShardNames(state, query.shard)) {
    if (shard < after[0]) continue;
    const auto passed =
        shard == after[0] ? std::optional(absl::HexStringToBytes(after[1])) : std::nullopt;
    auto next = key_of(std::max(passed.value_or(""), query.acct));
    const auto consider = [&](const auto& key, const auto& value) {
      const std::optional<Position> position = choose(key, value);
      if (page.size() > query.limit || !position) return false;
      if (name_of(key) != passed && position != 0)
        page.push_back({*position, Cat(shard, ".", absl::BytesToHexString(name_of(key)))});
      return true;
    };
    InSteps(state, shard,
            [&](const ShardState& one) { return VisitSome(table_of(one), next, consider); });
  }
  return page;
}

absl::StatusOr<std::vector<Selected>> SelectNotices(const State& state, const StateQuery& query) {
  return SelectNamed(
      state, query, [](const ShardState& shard) -> auto& { return shard.notices.notices; },
      [](std::string acct) { return acct; }, std::identity(),
      [&query](const std::string& acct, const Notice& notice) -> std::optional<Position> {
        if (!query.acct.empty() && acct != query.acct) return std::nullopt;
        return !query.news_after || notice.news_at > query.news_after ? notice.position : 0;
      });
}

absl::StatusOr<std::vector<Selected>> SelectKept(const State& state, const StateQuery& query) {
  return SelectNamed(
      state, query, std::mem_fn(&ShardState::kept),
      [&query](std::string subject) {
        return TopicKey{query.topic, std::move(subject)};
      },
      std::mem_fn(&TopicKey::subject),
      [&query](const TopicKey& key, Position position) {
        return key.topic == query.topic ? std::optional(position) : std::nullopt;
      });
}

// Of every shard that the query takes, the few that `add` gives.
std::vector<Selected> NewestFirst(
    const State& state, const StateQuery& query,
    absl::FunctionRef<void(const ShardState&, std::vector<Selected>&)> add) {
  std::vector<Selected> page;
  for (const std::string& name : ShardNames(state, query.shard)) {
    InSteps(state, name, [&](const ShardState& shard) {
      add(shard, page);
      return false;
    });
  }
  std::ranges::sort(page, std::greater(), &Selected::position);
  page.resize(std::min(page.size(), query.limit));
  return page;
}

std::vector<Selected> SelectLogins(const State& state, const StateQuery& query) {
  return NewestFirst(state, query, [&](const ShardState& shard, std::vector<Selected>& page) {
    if (const std::vector<Position>* latest = shard.recent_logins.Find(query.acct)) {
      for (const Position position : *latest) page.push_back({position});
    }
  });
}

std::vector<Selected> SelectCauses(const State& state, const StateQuery& query) {
  return NewestFirst(state, query, [](const ShardState& shard, std::vector<Selected>& page) {
    for (const RejectionCause& cause : shard.rejection_causes)
      page.push_back({.position = cause.position, .count = cause.count, .since = cause.since});
  });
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
  if (query.what == StateQuery::What::kNotices) return SelectNotices(state, query);
  if (query.what == StateQuery::What::kTopic) return SelectKept(state, query);
  if (query.what == StateQuery::What::kLogins) return SelectLogins(state, query);
  if (query.what == StateQuery::What::kRejectionCauses) return SelectCauses(state, query);
  if (query.what == StateQuery::What::kRejections) {
    const std::lock_guard lock(state.mutex());
    std::vector<Selected> page;
    for (const Position position : state.records().rejections) page.push_back({position});
    return page;
  }
  return SelectProperties(
      state, query.what == StateQuery::What::kHouses ? Of::kHouses : Of::kVendors, query);
}

Position LastApplied(const State& state) {
  const std::lock_guard lock(state.mutex());
  return state.applied();
}

HeldNews CountHeldNews(const State& state, const std::string& name) {
  constexpr std::array<std::string_view, 6> kCauses = {
      "the shard restarted, or frames were lost",
      "the shard restarted",
      "frames were lost",
      "the journal was restored or repaired",
      "the shard has stopped reporting houses or vendors",
      "the sidecar was upgraded"};
  HeldNews held;
  ItemKey next;
  InSteps(state, name, [&](const ShardState& shard) {
    return VisitSome(shard.notices.standing, next, [&](const ItemKey& key, const News& news) {
      if (const std::optional<Doubt> doubt = WhyHeld(shard, key, news))
        held = {held.items + 1, kCauses.at(static_cast<std::size_t>(*doubt))};
      return true;
    });
  });
  return held;
}

WorldSummary Summarise(const State& state) {
  WorldSummary summary;
  const auto count_house = [&](const ShardState&, Serial, const Property& house) {
    return ++summary.houses_by_stage.at(static_cast<std::size_t>(house.stage)) > 0;
  };
  const auto count_vendor = [&](const ShardState& shard, Serial, const Property& vendor) {
    return ++summary.vendors_by_time_left.at(TimeLeftIndex(vendor, shard.clock)) > 0;
  };
  for (const std::string& name : ShardNames(state, "")) {
    ForEachProperty(state, name, Of::kHouses, 0, count_house);
    ForEachProperty(state, name, Of::kVendors, 0, count_vendor);
    ForEachAlert(state, name, [&](const ShardState&, const Alert& alert) {
      ++summary.alerts_by_rule[NameOf(alert.rule)];
    });
  }
  return summary;
}

}  // namespace shardwire::rules
