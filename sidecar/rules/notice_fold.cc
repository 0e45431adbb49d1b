#include "rules/notice_fold.h"

#include "base/counters.h"
#include "rules/notices.h"

namespace shardwire::rules {
namespace {

// Changes to an account with many vendors come in bursts, which share one event.
constexpr std::chrono::seconds kBetweenChanges(30);
// A sweep restates an account's things one by one, and their news shares one message.
constexpr std::chrono::minutes kForTheSweep(1);

ItemKey KeyOf(const Alert& alert) {
  return {alert.acct, alert.rule, alert.serial.value_or(0), LoginAlertKey::For(alert).ip};
}

// A house or vendor has one outcome, however many alerts it had.
ItemKey OutcomeKey(Of of, Serial serial, const std::string& acct) {
  return {acct, of == Of::kHouses ? AlertRule::kHouseDecay : AlertRule::kVendorDismissal, serial};
}

// Empty where the player did it, or where nobody knows what happened.
std::string_view OutcomeOf(const Fact& clear, const Alert& alert) {
  if (!alert.serial) return clear.data.Text("cause") == "expired" ? "happened" : "";
  const std::string_view removal = clear.data.Text("removal");
  if (removal == "collapsed" || removal == "dismissed") return removal;
  return removal == "missing" && alert.due_at && alert.due_at <= clear.time ? "gone" : "";
}

template <typename Value>
std::vector<ItemKey> KeysOf(const Table<ItemKey, Value>& table, const std::string& acct) {
  std::vector<ItemKey> keys;
  ForEachItemOf(table, acct, [&keys](const ItemKey& key, const Value&) { keys.push_back(key); });
  return keys;
}

// Release 0.2.0 told doubtful news too.
bool Tells(const Fact& notice, const Alert& alert) {
  return std::ranges::any_of(notice.data.Items("items"), [&](simdjson::dom::element element) {
    const Fields item(element);
    return item.Text("alertId") == alert.id && item.Text("newsAt") == notice.data.Text("newsAt");
  });
}

News& NewsIn(News& news) { return news; }
News& NewsIn(Outcome& outcome) { return outcome.news; }

constexpr auto kEveryEntry = [](const auto&, const auto&) { return true; };

}  // namespace

void NoticeFold::OnAlert(const Fact& fact, const Alert& alert) {
  if (AsSubject(alert.acct).empty()) return;
  const ItemKey key = KeyOf(alert);
  const bool listed = book_.standing.Find(key) != nullptr;
  if (!listed && fact.type != Fact::Type::kRaised) return;
  Changed(alert.acct, listed ? Change::kOutdates : Change::kAdds, fact.time);
  if (fact.type == Fact::Type::kCleared) return OnClear(fact, key, alert);

  News& news = book_.standing.Edit(key);
  news.stated_at = fact.time;
  if (fact.type == Fact::Type::kRaised && !news.waiting_since) news.waiting_since = fact.time;
  if (!alert.serial) book_.outcomes.Erase(key);
  Wake(alert, news);
}

void NoticeFold::Wake(const Alert& alert, const News& news) {
  book_.notices.SetWake(alert.acct, Earlier(book_.notices.WakeOf(alert.acct),
                                            ReleaseTime(book_, alert, news, settings_)));
}

void NoticeFold::OnClear(const Fact& fact, const ItemKey& key, const Alert& alert) {
  News news = *book_.standing.Find(key);
  book_.standing.Erase(key);
  const std::string_view name = OutcomeOf(fact, alert);
  if (name.empty()) return;

  const ItemKey place =
      alert.serial ? OutcomeKey(HoldingsOf(alert.rule), key.serial, key.acct) : key;
  const bool explains_less = alert.rule == AlertRule::kVendorHouseDecay && name != "collapsed";
  if (explains_less && book_.outcomes.Find(place) != nullptr) return;
  // That a login alert has ended is no news.
  if (alert.serial) news = {fact.time, news.told_at, fact.time, fact.data.Time("reclaimBy")};

  Outcome& outcome = book_.outcomes.Edit(place) = {news, alert};
  outcome.alert.level.clear();
  outcome.alert.due_at.reset();
  JsonWriter(outcome.members)
      .BeginObject()
      .Field("outcome", name)
      .FieldUnlessEmpty("goods", fact.data.Text("goods"))
      .Field("reclaimBy", news.reclaim_by)
      .EndObject();
  book_.outcomes.SetWake(place, fact.time + settings_.keep);
  Wake(outcome.alert, news);
}

void NoticeFold::OnNotice(const Fact& fact) {
  const std::string acct(fact.data.Text("acct"));
  Notice& notice = book_.notices.Edit(acct);
  if (fact.data.Items("items").empty()) {
    held_.Move(notice.position, 0);
    book_.notices.Erase(acct);
    return DropItems(acct);
  }
  held_.Move(notice.position, fact.position);
  notice.news_at = fact.data.Time("newsAt");
  notice.sent_at = fact.time;
  notice.send_at.reset();
  book_.notices.SetWake(acct, fact.time);
  if (notice.news_at <= shard_.LastNewsOf(acct)) return;

  book_.quiet.Edit(acct) = *notice.news_at;
  book_.quiet.SetWake(acct, fact.time + settings_.quiet);
  const auto tell = [&](News& news) {
    if (std::exchange(news.waiting_since, std::nullopt)) news.told_at = notice.news_at;
    news.not_before.reset();
  };
  for (const ItemKey& key : KeysOf(book_.standing, acct)) {
    News& news = book_.standing.Edit(key);
    if (!WhyHeld(shard_, key, news) || Tells(fact, StandingAlert(shard_, key))) tell(news);
  }
  for (const ItemKey& key : KeysOf(book_.outcomes, acct)) tell(book_.outcomes.Edit(key).news);
}

void NoticeFold::OnRestated(Of of, const Property& property) {
  for (const Alert* alert : property.alerts()) {
    const News* known = alert != nullptr ? book_.standing.Find(KeyOf(*alert)) : nullptr;
    if (known == nullptr || !known->waiting_since) continue;
    News& news = book_.standing.Edit(KeyOf(*alert));
    if (shard_.holdings(of).sweep.open) news.not_before = shard_.clock + kForTheSweep;
    Wake(*alert, news);
  }
}

void NoticeFold::OnNewsDoubted(const Fact& note) {
  const std::optional<Alert> alert = Alert::Read(note.data);
  if (!alert || book_.standing.Find(KeyOf(*alert)) == nullptr) return;
  News& news = book_.standing.Edit(KeyOf(*alert));
  news = {.stated_at = news.stated_at, .waiting_since = news.stated_at};
}

void NoticeFold::OnAppeared(Of of, Serial serial, const std::string& acct) {
  const ItemKey key = OutcomeKey(of, serial, acct);
  if (book_.outcomes.Find(key) == nullptr) return;
  book_.outcomes.Erase(key);
  Changed(acct, Change::kOutdates, shard_.clock);
}

void NoticeFold::OnAccountRemoved(const std::string& acct) {
  DropItems(acct);
  EndQuiet(acct);
  if (book_.notices.Find(acct) == nullptr) return;
  book_.notices.Edit(acct).send_at = shard_.clock;
  book_.notices.SetWake(acct, shard_.clock);
}

void NoticeFold::OnLoss() {
  for (const std::string& acct : book_.notices.KeysWhere(kEveryEntry))
    Changed(acct, Change::kOutdates, shard_.clock);
}

void NoticeFold::OnClockMoved() {
  while (const auto key = book_.outcomes.NextDue(shard_.clock, kMaxOutcomes)) {
    if (book_.outcomes.WakeOf(*key) > shard_.clock) Count(Counter::kAccountsForgotten);
    book_.outcomes.Erase(*key);
    Changed(key->acct, Change::kOutdates, shard_.clock);
  }
  while (const auto acct = book_.quiet.NextDue(shard_.clock - Millis(1))) EndQuiet(*acct);
}

void NoticeFold::OnClockWentBack(Instant now) {
  book_.quiet.PullBackTimers(now + settings_.quiet);
  book_.outcomes.PullBackTimers(now + settings_.keep);
  const auto pull_back = [now](auto& table) {
    for (const ItemKey& key : table.KeysWhere(kEveryEntry)) {
      News& news = NewsIn(table.Edit(key));
      news.stated_at = std::min(news.stated_at, now);
      if (news.waiting_since > now) news.waiting_since = now;
      news.not_before.reset();
    }
  };
  pull_back(book_.standing);
  pull_back(book_.outcomes);
  for (const std::string& acct : book_.notices.KeysWhere(kEveryEntry)) {
    Notice& notice = book_.notices.Edit(acct);
    notice.sent_at = std::min(notice.sent_at, now);
    if (notice.send_at > now) notice.send_at = now;
    book_.notices.SetWake(acct, now);
  }
}

void NoticeFold::Withdraw(const Alert& alert) {
  if (book_.standing.Find(KeyOf(alert)) == nullptr) return;
  book_.standing.Erase(KeyOf(alert));
  Changed(alert.acct, Change::kOutdates, shard_.clock);
}

void NoticeFold::Erase(const std::string& acct) {
  DropItems(acct);
  EndQuiet(acct);
  held_.Move(book_.notices.Edit(acct).position, 0);
  book_.notices.Erase(acct);
}

void NoticeFold::AdoptStandingAlerts() {
  if (std::exchange(book_.begun, true)) return;
  const auto adopt = [this](const Alert* alert) {
    if (alert == nullptr || AsSubject(alert->acct).empty()) return true;
    book_.standing.Edit(KeyOf(*alert)) = {.stated_at = shard_.clock, .waiting_since = shard_.clock};
    Changed(alert->acct, Change::kAdds, shard_.clock);
    return true;
  };
  shard_.login_alerts.ForEachFrom({}, [&](const auto&, const Alert& one) { return adopt(&one); });
  for (const Of of : kBothOf) {
    shard_.holdings(of).table.ForEachFrom({}, [&](Serial, const Property& property) {
      return adopt(property.alert.get()) && adopt(property.second_alert.get());
    });
  }
}

void NoticeFold::DropItems(const std::string& acct) {
  for (const ItemKey& key : KeysOf(book_.standing, acct)) book_.standing.Erase(key);
  for (const ItemKey& key : KeysOf(book_.outcomes, acct)) book_.outcomes.Erase(key);
}

void NoticeFold::EndQuiet(const std::string& acct) {
  book_.older_news = std::max(book_.older_news, shard_.LastNewsOf(acct));
  book_.quiet.Erase(acct);
}

// What a website holds must not stay false, so such a change waits only for the last one's burst.
void NoticeFold::Changed(const std::string& acct, Change change, Instant now) {
  Notice& notice = book_.notices.Edit(acct);
  const bool urgent = change == Change::kOutdates && notice.position != 0;
  const Instant due =
      urgent ? std::max(now, notice.sent_at + kBetweenChanges) : now + kBetweenChanges;
  notice.send_at = Earlier(notice.send_at, due);
  book_.notices.SetWake(acct, Earlier(book_.notices.WakeOf(acct), due));
}

}  // namespace shardwire::rules
