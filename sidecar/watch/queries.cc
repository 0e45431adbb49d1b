#include "watch/queries.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "event/own_kinds.h"
#include "watch/notices.h"
#include "watch/wording.h"

namespace shardwire::watch {
namespace {

// Tells a page's `next` from a journal cursor, which would silently skip alerts.
constexpr std::string_view kAlertPlace = "alert.";
constexpr std::string_view kUrgentPlace = "urgent.";

absl::Status NotAPlace() {
  return Invalid("after takes the `next` of an earlier page of this route");
}

std::vector<std::string> ShardNames(const State& state, const std::string& only) {
  return state.Locked([&] {
    std::vector<std::string> names;
    for (const auto& [name, shard] : state.shards()) {
      if (only.empty() || name == only) names.push_back(name);
    }
    return names;
  });
}

// Visits a table's entries from `next` on, a few under each lock, until `visit` returns false.
// `table_of` gives null where the shard has no such table.
template <typename Key>
void Walk(const State& state, const std::string& name, auto table_of, Key next, auto visit) {
  constexpr int kEntriesPerStep = 128;
  const auto step = [&] {
    const auto shard = state.shards().find(name);
    const auto* table = shard == state.shards().end() ? nullptr : table_of(shard->second);
    if (table == nullptr) return false;
    int left = kEntriesPerStep;
    table->ForEachFrom(Key(next), [&](const Key& key, const auto& value) {
      if (left-- > 0) return visit(shard->second, key, value);
      next = key;
      return false;
    });
    return left < 0;
  };
  while (state.Locked(step)) {
  }
}

auto EntitiesOf(Symbol thing) {
  return [thing](const ShardState& shard) {
    const auto found = shard.holdings.find(thing);
    return found == shard.holdings.end() ? nullptr : &found->second.table;
  };
}

void ForEachAlert(const State& state, const std::string& name, const Word& acct, auto visit) {
  Walk(
      state, name, [](const ShardState& shard) { return &shard.alerts; }, AlertKey{acct},
      [&](const ShardState& shard, const AlertKey& key, const Alert& alert) {
        if (!acct.empty() && key.acct != acct) return false;
        visit(shard, key, alert);
        return true;
      });
}

// Of a thing or an alert.
std::optional<Selected> Match(const ShardState& shard, const Word& acct, const Word& key,
                              Position position, Date due_at, const StateQuery& query) {
  if ((!query.acct.empty() &&
       (acct.view() != query.acct || shard.roster->Disowns(acct, position))) ||
      (!query.key.empty() && key.view() != query.key) ||
      (query.due_before && (!due_at || due_at >= *query.due_before)))
    return std::nullopt;
  const std::optional<Serial> serial = ParseSerial(query.text);
  return Selected{
      .position = position,
      .has_text =
          query.text.empty() || absl::StrContains(Absl(acct.view()), query.text) ||
          (serial ? key.view() == FormatSerial(*serial) : LowerCase(key.view()) == query.text)};
}

std::size_t LimitOf(const StateQuery& query) { return NeedsEvents(query) ? SIZE_MAX : query.limit; }

// Goes through a table from `first` on. `choose` gives an entry's event, or one at 0 to pass over
// it, or nothing at the end.
absl::StatusOr<std::vector<Selected>> SelectByKey(const State& state, const StateQuery& query,
                                                  auto table_of, const std::string& first,
                                                  auto choose) {
  // In hex, so that any key passes through an address as it is.
  const std::vector<std::string> after = absl::StrSplit(query.after, '.');
  if (!query.after.empty() &&
      (after.size() != 2 || !std::ranges::all_of(after[1], absl::ascii_isxdigit)))
    return NotAPlace();
  std::vector<Selected> page;
  for (const std::string& name : ShardNames(state, query.shard)) {
    if (name < after[0]) continue;
    const auto passed =
        name == after[0] ? std::optional(absl::HexStringToBytes(after[1])) : std::nullopt;
    Walk(state, name, table_of, Word(std::max(passed.value_or(""), first)),
         [&](const ShardState& shard, const Word& key, const auto& value) {
           std::optional<Selected> one = choose(shard, key, value);
           if (page.size() > LimitOf(query) || !one) return false;
           if (key.view() == passed || one->position == 0) return true;
           one->key = Cat(name, ".", absl::BytesToHexString(Absl(key.view())));
           page.push_back(*std::move(one));
           return true;
         });
  }
  return page;
}

absl::StatusOr<std::vector<Selected>> SelectThings(const State& state, const StateQuery& query) {
  Symbol name;
  catalog::Rule rule;
  catalog::Rule staged;
  state.Locked([&] {
    const catalog::Thing* thing = query.thing.empty() ? state.things().OnTopic(query.topic)
                                                      : state.things().Named(query.thing);
    if (thing != nullptr || !query.topic.empty())
      name = thing != nullptr ? thing->name : NameOfUnwatched(query.topic);
    if (thing == nullptr || thing->rules.empty()) return;
    rule = thing->rules.front();
    const auto found = std::ranges::find(thing->rules, false, &catalog::Rule::is_countdown);
    if (found != thing->rules.end() && found->unless_owner.empty()) staged = *found;
  });
  std::vector<std::string_view> stages;
  for (const Symbol stage : staged.stages) stages.push_back(stage.view());
  const std::string_view stage = query.stage.empty() ? "" : Nearest(query.stage, stages);
  if (!absl::EqualsIgnoreCase(query.stage, Absl(stage)))
    return Invalid(
        "unknown stage \"", query.stage,
        stages.empty() ? "\"; these have no stages" : Cat("\"; did you mean \"", stage, "\"?"));
  return SelectByKey(
      state, query, EntitiesOf(name), query.key,
      [&](const ShardState& shard, const Word& key,
          const Entity& entity) -> std::optional<Selected> {
        if (!query.key.empty() && key.view() != query.key) return std::nullopt;
        if (query.only_current && ((entity.past && entity.past->rejected) ||
                                   entity.stated() <= shard.holdings.at(name).turned_off_at))
          return Selected();
        const Reading* const found = entity.ReadingOf(rule.name);
        const Reading reading = found != nullptr ? *found : Reading();
        const Reading* const at = entity.ReadingOf(staged.name);
        if (!stage.empty() && (at == nullptr || at->stage.view() != stage)) return Selected();
        auto one = Match(shard, entity.acct, key, entity.stated(), reading.due_at, query);
        if (one) one->position = entity.position;
        return one.value_or(Selected());
      });
}

std::string SortableUrgency(const State& state, const AlertKey& key, const Alert& alert) {
  constexpr std::int64_t kZero = std::int64_t{1} << 50;
  const auto [rank, time] = UrgencyOf(key, alert, IsUrgent(state, key, alert));
  return Cat(rank, ".", absl::Dec(kZero + time, absl::kZeroPad16), ".");
}

absl::Status CheckRule(const State& state, const std::string& name) {
  std::vector<std::string_view> rules = {
      catalog::kLoginFailures.view(), catalog::kLoginAfterFailures.view(),
      catalog::kLoginNewAddress.view(), catalog::kShardDown.view()};
  state.Locked([&] {
    for (const catalog::Thing& thing : state.things().all) {
      for (const catalog::Rule& rule : thing.rules) rules.push_back(rule.name.view());
    }
  });
  if (name.empty() || std::ranges::count(rules, name) > 0) return absl::OkStatus();
  return Invalid("unknown rule; did you mean \"", Nearest(name, rules), "\"?");
}

absl::StatusOr<std::vector<Selected>> SelectAlerts(const State& state, const StateQuery& query) {
  SW_TRY(CheckRule(state, query.rule));
  const std::string_view place = query.by_urgency ? kUrgentPlace : kAlertPlace;
  if (!query.after.empty() && !query.after.starts_with(place)) return NotAPlace();
  std::vector<Selected> page;
  const auto shorten = [&] {
    std::ranges::sort(page, {}, &Selected::key);
    if (page.size() > LimitOf(query)) page.resize(query.limit + 1);
  };
  for (const std::string& name : ShardNames(state, query.shard)) {
    ForEachAlert(state, name, query.acct,
                 [&](const ShardState& shard, const AlertKey& key, const Alert& alert) {
                   std::optional<Selected> one =
                       Match(shard, key.acct, key.subject, alert.position, alert.due_at, query);
                   if (!one || (!query.rule.empty() && key.rule.view() != query.rule)) return;
                   one->key = Cat(place, query.by_urgency ? SortableUrgency(state, key, alert) : "",
                                  alert.id.Text(name, key.rule));
                   if (one->key > query.after) page.push_back(*std::move(one));
                   if (page.size() / 2 > LimitOf(query)) shorten();
                 });
  }
  shorten();
  return page;
}

absl::StatusOr<std::vector<Selected>> SelectNotices(const State& state, const StateQuery& query) {
  return SelectByKey(
      state, query, [](const ShardState& shard) { return &shard.notices; }, query.acct,
      [&query](const ShardState&, const Word& acct,
               const Notice& notice) -> std::optional<Selected> {
        if (!query.acct.empty() && acct.view() != query.acct) return std::nullopt;
        const bool is_late_enough = !query.news_after || notice.news_at > *query.news_after;
        return Selected{.position = is_late_enough ? notice.position : 0,
                        .has_text = absl::StrContains(Absl(acct.view()), query.text)};
      });
}

// Of every shard that the query takes, the few that `add` gives.
std::vector<Selected> NewestFirst(const State& state, const StateQuery& query, auto add) {
  std::vector<Selected> page;
  state.Locked([&] {
    for (const auto& [name, shard] : state.shards()) {
      if (query.shard.empty() || name == query.shard) add(shard, page);
    }
  });
  std::ranges::sort(page, std::greater(), &Selected::position);
  page.resize(std::min(page.size(), query.limit));
  return page;
}

// By stage where the thing's first rule has stages, and else by the time left.
std::pair<std::string, WorldSummary::Counts> CountBy(const State& state,
                                                     const catalog::Thing& thing) {
  using std::chrono::hours;
  constexpr std::array kEdges = {hours(0), hours(24), hours(72), hours(7 * 24)};
  const catalog::Rule& rule = thing.rules.front();
  WorldSummary::Counts counts;
  for (const Symbol stage : rule.stages) counts.emplace_back(stage.view(), 0);
  if (rule.is_countdown())
    counts = {{"overdue", 0}, {"24h", 0}, {"72h", 0}, {"7d", 0}, {"later", 0}, {"none", 0}};
  const auto count = [&](const ShardState& shard, const Word&, const Entity& entity) {
    const Reading* reading = entity.ReadingOf(rule.name);
    std::ptrdiff_t index = reading != nullptr ? rule.RankOf(reading->stage) : -1;
    if (rule.is_countdown()) {
      index = reading == nullptr || !reading->due_at
                  ? std::ssize(counts) - 1
                  : std::ranges::count_if(
                        kEdges, [&](hours edge) { return *reading->due_at - shard.clock > edge; });
    }
    if (index >= 0) ++counts[index].second;
    return true;
  };
  for (const std::string& name : ShardNames(state, ""))
    Walk(state, name, EntitiesOf(thing.name), Word(), count);
  return {Cat(thing.name.view(), rule.is_countdown() ? "ByTimeLeft" : "ByStage"),
          std::move(counts)};
}

bool HasName(const Fields& data, std::string_view sought) {
  for (const auto [field, value] : data.members()) {
    if (!value.is_string() || !absl::EndsWithIgnoreCase(Absl(field), "name")) continue;
    const std::string_view shown = value.get_string().value_unsafe();
    const std::string name = LowerCase(shown);
    const bool may_be_cut = shown.size() <= kMaxShownBytes && shown.size() + 3 >= kMaxShownBytes;
    if (absl::StrContains(name, Absl(sought)) || (may_be_cut && sought.starts_with(name)))
      return true;
  }
  return false;
}

std::string_view InWords(Doubt doubt) {
  constexpr std::array<std::string_view, 6> kCauses = {"the shard restarted, or frames were lost",
                                                       "the shard restarted",
                                                       "frames were lost",
                                                       "the journal was restored or repaired",
                                                       "the shard has stopped reporting them",
                                                       "the sidecar was upgraded"};
  return kCauses.at(static_cast<std::size_t>(doubt));
}

}  // namespace

absl::StatusOr<std::vector<Selected>> Select(const State& state, const StateQuery& query) {
  switch (query.what) {
    case StateQuery::What::kThings:
      return SelectThings(state, query);
    case StateQuery::What::kAlerts:
      return SelectAlerts(state, query);
    case StateQuery::What::kNotices:
      return SelectNotices(state, query);
    case StateQuery::What::kLogins:
      return NewestFirst(state, query, [&](const ShardState& shard, std::vector<Selected>& page) {
        if (const std::vector<Position>* latest = shard.recent_logins.Find(query.acct)) {
          for (const Position position : *latest) page.push_back({position});
        }
      });
    case StateQuery::What::kRejectionCauses:
      return NewestFirst(state, query, [](const ShardState& shard, std::vector<Selected>& page) {
        for (const RejectionCause& cause : shard.rejection_causes)
          page.push_back({.position = cause.position, .count = cause.count, .since = cause.since});
      });
    case StateQuery::What::kRejections:
      break;
  }
  return state.Locked([&] {
    std::vector<Selected> page;
    for (const Position position : state.records().rejections) page.push_back({position});
    return page;
  });
}

bool EventMatches(const Fields& data, const Selected& selected, const StateQuery& query) {
  if (!data || (!query.map.empty() && !absl::EqualsIgnoreCase(Absl(data.Text("map")), query.map)))
    return false;
  return selected.has_text || HasName(data, query.text) ||
         (query.what == StateQuery::What::kNotices &&
          std::ranges::any_of(data.Items("items"), [&query](simdjson::dom::element element) {
            const Fields item(element);
            const std::optional<Serial> serial = ParseSerial(query.text);
            return HasName(item, query.text) ||
                   (serial && ParseSerial(item.Text("serial")) == serial);
          }));
}

std::optional<Position> HeldFor(const State& state, const Route& key) {
  static const ShardState kUnknown;
  const auto found = state.shards().find(key.shard);
  const ShardState& shard = found != state.shards().end() ? found->second : kUnknown;
  if (key.topic == kNoticesTopic) {
    const Notice* notice = shard.notices.Find(key.subject);
    return notice != nullptr ? notice->position : 0;
  }
  for (const auto& [name, holdings] : shard.holdings) {
    const Entity* entity = holdings.topic == key.topic ? holdings.table.Find(key.subject) : nullptr;
    if (entity != nullptr) return entity->position;
  }
  // The state never has keyless events or the sidecar's own, and format 1 kept no other kinds.
  const bool is_followed = state.things().OnTopic(key.topic) != nullptr ||
                           (shard.upgraded_at == 0 && key.topic != kUnknownKindTopic &&
                            std::ranges::count(kOwnKinds, key.topic, &OwnKind::topic) == 0);
  return is_followed && !key.IsKeyless() ? std::optional<Position>(0) : std::nullopt;
}

Position LastApplied(const State& state) {
  return state.Locked([&] { return state.applied(); });
}

std::vector<AccountNews> NewsOf(const State& state, const Word& acct) {
  std::vector<AccountNews> found;
  simdjson::dom::parser parser;
  const auto add = [&](const ShardState& shard, const Notice& notice) {
    AccountNews& news = found.emplace_back(AccountNews{shard.name, notice.position});
    const Draft draft(state, shard, acct);
    for (const Draft::Item& item : draft.items) {
      if (!item.news->waiting_since) continue;
      AccountNews::Waiting& one = news.waiting.emplace_back();
      one.alert_id = item.alert != nullptr
                         ? item.alert->id.Text(shard.name, item.key->rule)
                         : Cat(Fields(parser.parse(item.outcome->item).value()).Text("alertId"));
      if (item.held) {
        one.held_because = InWords(DoubtOf(state, shard, *item.key).value());
      } else {
        one.until = draft.release_at.get();
        one.for_quiet = draft.release_at ==
                        (shard.quiet.Find(acct) != nullptr ? shard.quiet.WakeOf(acct) : Date());
      }
    }
  };
  state.Locked([&] {
    for (const auto& [name, shard] : state.shards()) {
      if (const Notice* notice = shard.notices.Find(acct)) add(shard, *notice);
    }
  });
  return found;
}

HeldNews CountHeldNews(const State& state, const std::string& name) {
  HeldNews held;
  ForEachAlert(state, name, {},
               [&](const ShardState& shard, const AlertKey& key, const Alert& alert) {
                 if (const std::optional<Doubt> doubt = WhyHeld(state, shard, key, alert))
                   held = {held.items + 1, InWords(*doubt)};
               });
  return held;
}

WorldSummary Summarise(const State& state) {
  WorldSummary summary;
  for (const catalog::Thing& thing : state.Locked([&] { return state.things().all; })) {
    if (!thing.rules.empty()) summary.things.push_back(CountBy(state, thing));
  }
  for (const std::string& name : ShardNames(state, "")) {
    ForEachAlert(state, name, {}, [&](const ShardState&, const AlertKey& key, const Alert&) {
      ++summary.alerts_by_rule[key.rule.view()];
    });
  }
  return summary;
}

}  // namespace shardwire::watch
