#include "watch/notice_fold.h"

#include "base/counters.h"
#include "watch/notices.h"
#include "watch/wording.h"

namespace shardwire::watch {
namespace {

// Changes to an account with many things come in bursts, which share one event.
constexpr std::chrono::seconds kBetweenChanges(30);
// A sweep restates an account's things one by one, and their news shares one message.
constexpr std::chrono::minutes kForTheSweep(1);

// Empty where the player did it, or where nobody knows what happened.
std::string_view OutcomeOf(const Fact& clear, Symbol rule, const catalog::Thing* thing) {
  const std::string_view cause = clear.data.Text("cause");
  if (thing == nullptr) return catalog::IsLoginRule(rule) && cause == "expired" ? "happened" : "";
  const std::string_view removal = clear.data.Text("removal");
  if (cause != "removed" || removal == "deleted" || removal == "docked") return "";
  if (clear.type == Fact::Type::kOutcome || std::ranges::count(thing->causes, removal) > 0)
    return removal;
  if (clear.data.Time("dueAt").value_or(Instant::max()) > clear.time) return "";
  return removal.empty() || removal == "missing" ? "gone" : removal;
}

// Release 0.2.0 told doubtful news too.
bool Tells(const Fact& notice, const std::string& id) {
  return std::ranges::any_of(notice.data.Items("items"), [&](simdjson::dom::element element) {
    const Fields item(element);
    return item.Text("alertId") == id && item.Text("newsAt") == notice.data.Text("newsAt");
  });
}

bool HasNotices(const AlertKey& key) { return !AsSubject(Cat(key.acct.view())).empty(); }

}  // namespace

void NoticeFold::OnAlert(const Fact& fact, const AlertKey& key, Alert& alert) {
  const bool is_raise = fact.type == Fact::Type::kRaised;
  if (!HasNotices(key) || (!alert.listed && !is_raise)) return;
  Changed(key.acct, std::exchange(alert.listed, true) ? Change::kOutdates : Change::kAdds,
          fact.time);
  alert.news.stated_at = fact.time;
  if (is_raise && !alert.news.waiting_since) alert.news.waiting_since = fact.time;
  if (catalog::IsLoginRule(key.rule)) shard_.outcomes.Erase(key);
  Wake(key.acct, ReleaseTime(state_, shard_, key, alert));
}

void NoticeFold::Wake(const Word& acct, Date at) {
  shard_.notices.SetWake(acct, Earlier(shard_.notices.WakeOf(acct), at));
}

void NoticeFold::OnClear(const Fact& fact, const AlertKey& key, News news,
                         catalog::Things::RuleOf of) {
  if (!HasNotices(key)) return;
  Changed(key.acct, Change::kOutdates, fact.time);
  const std::string_view name = OutcomeOf(fact, key.rule, of.thing);
  if (name.empty()) return;
  // A thing has one outcome, however many alerts it had. That a login alert has ended is no news.
  AlertKey place = key;
  if (of.thing != nullptr) {
    place.rule = of.thing->name;
    const bool explains_less = !of.rule->unwarned.empty() && name != of.rule->unwarned;
    if (explains_less && shard_.outcomes.Find(place) != nullptr) return;
    news = {fact.time, news.told_at, fact.time};
  }
  Outcome& outcome = shard_.outcomes.Edit(place) = {news, fact.data.Time("reclaimBy")};
  JsonWriter json(outcome.item);
  WriteMembers(fact.data, json.BeginObject(),
               {"level", "dueAt", "cause", "removal", "goods", "reclaimBy"});
  json.Field("outcome", name)
      .FieldUnlessEmpty("goods", fact.data.Text("goods"))
      .Field("reclaimBy", outcome.reclaim_by)
      .EndObject();
  shard_.outcomes.SetWake(place, fact.time + settings_.keep);
  Wake(key.acct, ReleaseTime(state_, shard_, place, outcome));
}

void NoticeFold::OnNotice(const Fact& fact) {
  const Word acct = fact.data.Text("acct");
  Notice& notice = shard_.notices.Edit(acct);
  if (fact.data.Items("items").empty()) {
    state_.held().Move(notice.position, 0);
    shard_.notices.Erase(acct);
    return DropItems(acct);
  }
  state_.held().Move(notice.position, fact.position);
  notice = {notice.position, fact.data.Time("newsAt"), fact.time};
  shard_.notices.SetWake(acct, fact.time);
  if (notice.news_at <= shard_.LastNewsOf(acct)) return;

  shard_.quiet.Edit(acct) = *notice.news_at;
  shard_.quiet.SetWake(acct, fact.time + settings_.quiet);
  const auto tell = [&](News& news) {
    if (news.waiting_since) news = {news.stated_at, notice.news_at};
  };
  for (const AlertKey& key : KeysOf(shard_.alerts, acct)) {
    Alert& alert = shard_.alerts.Edit(key);
    if (!WhyHeld(state_, shard_, key, alert) || Tells(fact, alert.id.Text(shard_.name, key.rule)))
      tell(alert.news);
  }
  for (const AlertKey& key : KeysOf(shard_.outcomes, acct)) tell(shard_.outcomes.Edit(key).news);
}

void NoticeFold::OnRestated(const AlertKey& key, bool in_sweep) {
  const Alert* known = shard_.alerts.Find(key);
  if (known == nullptr || !known->news.waiting_since) return;
  Alert& alert = shard_.alerts.Edit(key);
  if (in_sweep) alert.news.not_before = shard_.clock + kForTheSweep;
  Wake(key.acct, ReleaseTime(state_, shard_, key, alert));
}

void NoticeFold::OnNewsDoubted(const Fact& note) {
  const AlertKey key{note.acct, Symbol(note.data.Text("rule")), note.data.Text("subject")};
  if (const Alert* known = shard_.alerts.Find(key); known == nullptr || !known->listed) return;
  News& news = shard_.alerts.Edit(key).news;
  news = {.stated_at = news.stated_at, .waiting_since = news.stated_at};
}

void NoticeFold::OnAppeared(const AlertKey& outcome) {
  if (shard_.outcomes.Find(outcome) == nullptr) return;
  shard_.outcomes.Erase(outcome);
  Changed(outcome.acct, Change::kOutdates, shard_.clock);
}

void NoticeFold::OnAccountRemoved(const Word& acct) {
  DropItems(acct);
  EndQuiet(acct);
  if (shard_.notices.Find(acct) == nullptr) return;
  shard_.notices.Edit(acct).send_at = shard_.clock;
  shard_.notices.SetWake(acct, shard_.clock);
}

void NoticeFold::OnLoss() {
  for (const Word& acct : shard_.notices.Keys()) Changed(acct, Change::kOutdates, shard_.clock);
}

void NoticeFold::OnClockMoved() {
  while (const auto key = shard_.outcomes.NextDue(shard_.clock, kMaxOutcomes)) {
    if (shard_.outcomes.WakeOf(*key) > shard_.clock) Count(Counter::kAccountsForgotten);
    shard_.outcomes.Erase(*key);
    Changed(key->acct, Change::kOutdates, shard_.clock);
  }
  while (const auto acct = shard_.quiet.NextDue(shard_.clock - Millis(1))) EndQuiet(*acct);
}

void NoticeFold::OnClockWentBack(Instant now) {
  shard_.quiet.PullBackTimers(now + settings_.quiet);
  shard_.outcomes.PullBackTimers(now + settings_.keep);
  const auto pull_back = [now](auto& table) {
    for (const AlertKey& key : table.Keys()) {
      News& news = table.Edit(key).news;
      news = {std::min(news.stated_at, now), news.told_at, std::min<Date>(news.waiting_since, now)};
    }
  };
  pull_back(shard_.alerts);
  pull_back(shard_.outcomes);
  for (const Word& acct : shard_.notices.Keys()) {
    Notice& notice = shard_.notices.Edit(acct);
    notice.sent_at = std::min(notice.sent_at, now);
    notice.send_at = std::min<Date>(notice.send_at, now);
    shard_.notices.SetWake(acct, now);
  }
}

void NoticeFold::Erase(const Word& acct) {
  DropItems(acct);
  EndQuiet(acct);
  state_.held().Move(shard_.notices.Edit(acct).position, 0);
  shard_.notices.Erase(acct);
}

void NoticeFold::Adopt(const AlertKey& key) {
  if (!HasNotices(key)) return;
  Alert& alert = shard_.alerts.Edit(key);
  alert.listed = true;
  alert.news = {.stated_at = shard_.clock, .waiting_since = shard_.clock};
  Changed(key.acct, Change::kAdds, shard_.clock);
}

void NoticeFold::DropItems(const Word& acct) {
  for (const AlertKey& key : KeysOf(shard_.alerts, acct)) {
    Alert& alert = shard_.alerts.Edit(key);
    alert.listed = false;
    alert.news = {};
  }
  for (const AlertKey& key : KeysOf(shard_.outcomes, acct)) shard_.outcomes.Erase(key);
}

void NoticeFold::EndQuiet(const Word& acct) {
  shard_.older_news = std::max(shard_.older_news, shard_.LastNewsOf(acct));
  shard_.quiet.Erase(acct);
}

// What a website holds must not stay false, so such a change waits only for the last one's burst.
void NoticeFold::Changed(const Word& acct, Change change, Instant now) {
  Notice& notice = shard_.notices.Edit(acct);
  const bool urgent = change == Change::kOutdates && notice.position != 0;
  const Instant due =
      urgent ? std::max(now, notice.sent_at + kBetweenChanges) : now + kBetweenChanges;
  notice.send_at = Earlier(notice.send_at, due);
  Wake(acct, due);
}

}  // namespace shardwire::watch
