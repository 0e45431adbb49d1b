#include "notify/warnings.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "watch/notices.h"
#include "watch/wording.h"

namespace shardwire::notify {
namespace {

std::string HeadlineOf(const catalog::Things& things, std::string_view shard, const Fields& item) {
  constexpr std::size_t kMaxBytes = 150;
  const std::string text =
      watch::TextOf(things, shard, item, {}, [](std::string_view name, std::string value) {
        return name == "level" || name == "outcome" || name == "shard" ? std::move(value) : "";
      });
  std::string first = absl::StrJoin(
      absl::StrSplit(OnOneLine(text.substr(0, text.find(". "))), ' ', absl::SkipEmpty()), " ");
  first.erase(first.find_last_not_of(" .:,") + 1);
  return ValidUtf8(first, kMaxBytes);
}

// Logins come first, then dates, then the last stage, other stages, and what has happened.
std::int64_t RankOf(const catalog::Things& things, const Fields& item) {
  constexpr std::int64_t kBand = std::int64_t{1} << 48;
  const Symbol name(item.Text("rule"));
  const std::int64_t at = ToUnixMillis(item.Time("at").value_or(Instant()));
  if (catalog::IsLoginRule(name)) return at - kBand;
  if (const Date date = item.Time(item.Has("outcome") ? "reclaimBy" : "dueAt"))
    return ToUnixMillis(*date);
  if (item.Has("outcome")) return at + 2 * kBand;
  const catalog::Rule* rule = things.FindRule(name).rule;
  return rule != nullptr && rule->IsUrgent(Symbol(item.Text("level"))) ? at : at + kBand;
}

}  // namespace

Vouched Vouched::For(const watch::State& state, std::string_view name, const Word& acct) {
  const auto found = state.shards().find(name);
  if (found == state.shards().end()) return {};
  const watch::ShardState& shard = found->second;
  const watch::Notice* notice = shard.notices.Find(acct);
  if (notice == nullptr) return {};
  Vouched vouched{notice->position, notice->news_at, static_cast<bool>(notice->send_at)};
  watch::ForEachOf(shard.alerts, acct, [&](const watch::AlertKey& key, const watch::Alert& alert) {
    if (alert.listed && !watch::DoubtOf(state, shard, key))
      vouched.alerts[alert.id.Text(name, key.rule)] = {alert.level, alert.due_at};
  });
  return vouched;
}

bool Vouched::Has(const Fields& item) const {
  if (item.Has("outcome")) return true;
  const auto alert = alerts.find(item.Text("alertId"));
  return alert != alerts.end() && !item.Has("doubtful") &&
         (!is_outdated || (alert->second.level.view() == item.Text("level") &&
                           alert->second.due_at == Date(item.Time("dueAt"))));
}

std::vector<Warning> WarningsIn(const Fields& notice, const Vouched& vouched,
                                const catalog::Things& things, std::string_view shard,
                                Reader reader) {
  // Others may be watching the game's window.
  const auto screen = [reader](std::string_view name, const std::string& value) {
    if (reader == Reader::kAway) return name == "ip" ? value : WithoutLinks(value);
    return name == "ip" ? "" : value;
  };
  std::vector<Warning> warnings;
  for (const simdjson::dom::element element : notice.Items("items")) {
    const Fields item(element);
    const bool has_happened =
        item.Has("outcome") || catalog::IsLoginRule(Symbol(item.Text("rule")));
    // Worded anew, since what an earlier release stored has no text.
    warnings.push_back({.id = Cat(item.Text("alertId")),
                        .text = watch::TextOf(things, shard, item, {}, screen),
                        .headline = HeadlineOf(things, shard, item),
                        .due_at = item.Time("dueAt"),
                        .reclaim_by = item.Time("reclaimBy"),
                        .seen_at = has_happened ? item.Time("at") : std::nullopt,
                        .news_at = item.Time("newsAt"),
                        .rank = RankOf(things, item),
                        .is_sure = vouched.Has(item)});
    if (const std::string ip = screen("ip", OnOneLine(item.Text("ip")));
        !ip.empty() && warnings.back().text.find(ip) == std::string::npos)
      warnings.back().text += Cat(" It came from ", ValidUtf8(ip, 64), ".");
  }
  return warnings;
}

std::string WithoutLinks(std::string_view text) {
  static const RE2 kJoint(R"(([.。．｡@:\\]+)([^\s.。．｡@:\\]))");
  std::string broken(text);
  RE2::GlobalReplace(&broken, kJoint, R"(\1 \2)");
  return broken;
}

std::string LengthInWords(Millis length) {
  const auto minutes = std::chrono::floor<std::chrono::minutes>(length).count();
  const auto hours = minutes / 60;
  if (minutes < 1) return "less than a minute";
  if (hours < 2) return Counted(minutes, "minute");
  if (hours < 48) return Counted(hours, "hour");
  return Cat(Counted(hours / 24, "day"),
             hours % 24 == 0 ? "" : " and " + Counted(hours % 24, "hour"));
}

std::string WhenOf(const Warning& warning, Instant now, std::string (*spell)(Instant)) {
  if (const Date by = std::max(warning.due_at, warning.reclaim_by); by > now) {
    return Cat(spell != nullptr ? Cat(" Act before ", spell(*by), ".") : "",
               " Time left: ", LengthInWords(*by - now), ".");
  }
  if (warning.due_at) return " It can happen at any moment.";
  if (!warning.seen_at) return "";
  return spell != nullptr ? Cat(" This was seen on ", spell(*warning.seen_at), ".")
                          : Cat(" This was seen ", LengthInWords(now - *warning.seen_at), " ago.");
}

}  // namespace shardwire::notify
