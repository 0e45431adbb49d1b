#include "api/live_backend.h"

#include <filesystem>

#include "api/event_pages.h"
#include "api/options_json.h"
#include "api/state_pages.h"
#include "api/status_report.h"
#include "base/status.h"
#include "notify/desk.h"
#include "outputs/kafka/delivery.h"
#include "outputs/kafka/inspect.h"
#include "outputs/owed/claims.h"
#include "watch/queries.h"

namespace shardwire::api {
namespace {

absl::Status MarketIsOff() { return absl::NotFoundError("the market is turned off"); }

Delivery::Output FateOf(Position notice, outputs::Follower& follower) {
  outputs::Feed& feed = follower.feed();
  Delivery::Output fate{follower.identity().kind, follower.identity().name};
  fate.trouble = follower.health().trouble;
  if (follower.identity().holds_back()) {
    // Kafka's cursor goes on past a topic that is in trouble.
    const std::string of_topic = feed.concerns().Get()[Cat(kNoticesTopic)].text;
    fate.delivered = notice <= feed.settled() && of_topic.empty();
    if (!of_topic.empty()) fate.trouble = of_topic;
  } else if (const auto memo = tagged::Decode<owed::Memo>(feed.memo());
             notice > memo.skipped_after && notice <= memo.skipped_through) {
    fate.trouble = "its types left out notices then; rename the webhook to post all current ones";
  } else {
    owed::Claims claims;
    claims.Add({feed.cursor(), feed.memo()});
    fate.delivered = !claims.Has(notice);
  }
  if (fate.delivered) fate.trouble.clear();
  return fate;
}

}  // namespace

absl::StatusOr<EventPage> LiveBackend::ReadEvents(const EventQuery& query,
                                                  absl::FunctionRef<void(std::string_view)> take) {
  SW_ASSIGN(const auto reader, readers_.Borrow());
  return ReadEventPage(*reader, parts_.catalog.overlay(), query, take);
}

absl::StatusOr<RepublishProgress> LiveBackend::Republish(const std::optional<KafkaTarget>& start) {
  const config::Settings::Kafka& kafka = parts_.settings.kafka;
  outputs::Follower* const follower = parts_.outputs.Find(kafka::kOutputName);
  if (follower == nullptr)
    return Invalid(
        "no broker is set; set kafka.brokers, or give --brokers with the sidecar stopped");
  const auto differs = [](const std::string& expected, const std::string& actual) {
    return !expected.empty() && expected != actual;
  };
  if (start && (differs(start->brokers, kafka.brokers) ||
                differs(start->topic_prefix, kafka.topic_prefix))) {
    return Invalid("the running sidecar delivers to ", kafka.topic_prefix, ".* at ", kafka.brokers,
                   "; to republish elsewhere, stop it first");
  }
  outputs::Errand errand;
  for (const auto& [name, topic] : parts_.catalog.overlay().topics)
    errand.copy_through[name] = std::numeric_limits<Position>::max();
  if (start && start->prune) {
    SW_ASSIGN(const kafka::Options options,
              kafka::OptionsFrom(kafka, parts_.catalog.overlay(), parts_.folder.journal->id()));
    SW_TRY(kafka::AddLiveKeys(options, errand));
  }
  return mailbox_.Ask<RepublishProgress>([&] {
    upkeep::Republisher& republisher = parts_.loop.republisher();
    if (start) republisher.Start(std::move(errand));
    const std::string trouble = follower->trouble();
    return RepublishProgress{.done = republisher.IsDone(follower->feed().settled()),
                             .events = republisher.copies(),
                             .pruned = republisher.pruned(),
                             .trouble = trouble.empty() ? parts_.loop.pause_reason() : trouble};
  });
}

absl::StatusOr<upkeep::CleanupProgress> LiveBackend::CleanUp(
    const std::optional<upkeep::Cleanup>& start, bool dry_run) {
  upkeep::Cleaner& cleaner = parts_.loop.cleaner();
  if (start) {
    return mailbox_.Ask<upkeep::CleanupProgress>(
        [&] { return dry_run ? cleaner.Preview(*start) : cleaner.Start(*start); });
  }
  upkeep::CleanupProgress progress = cleaner.progress();
  if (progress.waits_for.empty()) progress.waits_for = parts_.loop.pause_reason();
  return progress;
}

std::string LiveBackend::DataFolder() {
  std::error_code error;
  return std::filesystem::absolute(parts_.settings.data_dir, error).string();
}

absl::StatusOr<StatePage> LiveBackend::ReadState(const watch::StateQuery& query, EventSink take) {
  SW_TRY(CheckTopic(query, parts_.catalog.overlay()));
  SW_ASSIGN(const auto reader, readers_.Borrow());
  return ReadStatePage(parts_.folder.state, *reader, query, take, parts_.loop);
}

absl::StatusOr<market::Found> LiveBackend::SearchMarket(const market::Search& search) {
  if (!parts_.settings.market) return MarketIsOff();
  SW_ASSIGN(const auto reader, readers_.Borrow());
  return parts_.market.Find(search, *reader);
}

absl::StatusOr<std::vector<market::Property>> LiveBackend::ListProperties() {
  if (!parts_.settings.market) return MarketIsOff();
  return parts_.market.Properties();
}

absl::StatusOr<std::vector<PublicShard>> LiveBackend::ListPublicShards() {
  if (!parts_.settings.market) return MarketIsOff();
  return mailbox_.Ask<std::vector<PublicShard>>([this] {
    std::vector<PublicShard> shards;
    for (const auto& [name, shard] : parts_.folder.state.shards()) {
      const bool speaks = parts_.loop.sessions().Speaker(name) != nullptr;
      shards.push_back({name, speaks && !shard.down && shard.shutdown.empty(), shard.online});
    }
    return shards;
  });
}

absl::StatusOr<watch::LinkedAccount> LiveBackend::RedeemLink(const std::string& hash) {
  SW_ASSIGN(const auto reader, readers_.Borrow());
  intake::Loop& loop = parts_.loop;
  std::optional<watch::LinkedAccount> link;
  SW_TRY(mailbox_.Call([&] {
    if (const std::string why = loop.pause_reason(); !why.empty())
      return Failure("the state cannot be stored: ", why);
    loop.Amend([&](watch::Processor& processor, EventLog&) {
      link = processor.RedeemLinkCode(hash, Now());
    });
    return absl::OkStatus();
  }));
  if (!link)
    return absl::NotFoundError(
        "this code is wrong, used or over 10 minutes old; get a new one in the game");
  const absl::Status stored = AwaitStored(parts_.folder.state, *reader, loop);
  if (stored.ok()) return *link;
  mailbox_.Post([&loop, shard = link->shard, hash] {
    loop.Amend([&](watch::Processor& processor, EventLog&) {
      processor.Note(shard, NoteText(kLinkCodeReturnedNote, Now(), hash));
    });
  });
  return stored;
}

Backend::Subscribers LiveBackend::FindSubscribers(const notify::Account& account) {
  const notify::Book& book = parts_.folder.book;
  constexpr std::size_t kMostListed = 1000;
  const auto is_wanted = [&account](const notify::Account& one, const notify::Subscriber& known) {
    return (account.acct.empty() ? known.is_refused() : one.acct == account.acct) &&
           (account.shard.empty() || one.shard == account.shard);
  };
  Subscribers found;
  for (const notify::Account& one : book.Where(is_wanted)) {
    if (found.size() < kMostListed)
      found.emplace_back(one, book.Find(one).value_or(notify::Subscriber()));
  }
  return found;
}

absl::StatusOr<std::vector<notify::Account>> LiveBackend::Unsubscribe(const std::string& shard,
                                                                      const std::string& who) {
  notify::Book& book = parts_.folder.book;
  std::vector<notify::Account> ended = notify::Unsubscribe(book, shard, who, Now());
  const notify::Book::Revision revision = book.unsynced().revision;
  for (const Millis end = Uptime() + std::chrono::seconds(3); Uptime() < end;) {
    if (book.IsSynced(revision)) return ended;
    SystemClock().Sleep(Millis(1));
  }
  return Failure("the change is not stored yet; see `shardwire status`, and try again");
}

std::vector<Delivery> LiveBackend::TraceNews(const std::string& acct) {
  std::vector<Delivery> found;
  for (watch::AccountNews& news : watch::NewsOf(parts_.folder.state, acct)) {
    Delivery& one = found.emplace_back(Delivery{std::move(news)});
    for (outputs::Follower& follower : parts_.outputs.followers()) {
      if (follower.identity().takes_notices && one.news.notice != 0)
        one.outputs.push_back(FateOf(one.news.notice, follower));
    }
  }
  return found;
}

absl::StatusOr<SidecarStatus> LiveBackend::ReadStatus() {
  SW_ASSIGN(SidecarStatus status,
            mailbox_.Ask<SidecarStatus>([&] { return GatherStatus(parts_, Uptime()); }));
  SW_ASSIGN(const auto reader, readers_.Borrow());
  SW_TRY(AddSlowStatus(parts_, *reader, status));
  status.started_at = started_at_;
  return status;
}

absl::StatusOr<watch::WorldSummary> LiveBackend::Summarise() {
  return watch::Summarise(parts_.folder.state);
}

absl::StatusOr<std::string> LiveBackend::DescribeOptions(const std::string& shard) {
  return mailbox_.Ask<std::string>([&]() -> absl::StatusOr<std::string> {
    SW_ASSIGN(const std::string chosen, parts_.options.Choose(shard));
    return OptionsJson(chosen, parts_.options.book(chosen), Uptime());
  });
}

absl::StatusOr<OptionTicket> LiveBackend::ChangeOptions(const OptionChange& change) {
  SW_ASSIGN(const control::Values changes,
            change.typed ? control::ParseChanges(*change.typed) : control::Values());
  return mailbox_.Ask<OptionTicket>([&]() -> absl::StatusOr<OptionTicket> {
    control::OptionsDesk& desk = parts_.options;
    SW_ASSIGN(const std::string shard, desk.Choose(change.shard));
    SW_ASSIGN(const auto ticket,
              change.typed ? desk.Set(shard, changes, Uptime()) : desk.Save(shard, Uptime()));
    return OptionTicket{shard, ticket};
  });
}

absl::StatusOr<bool> LiveBackend::IsConfirmed(const OptionTicket& ticket) {
  using Fate = control::OptionBook::Fate;
  SW_ASSIGN(const Fate fate, mailbox_.Ask<Fate>([&] {
    return parts_.options.book(ticket.shard).FateOf(ticket.number);
  }));
  if (fate != Fate::kUnconfirmed) return fate == Fate::kConfirmed;
  return Failure("shard ", ticket.shard,
                 " did not confirm the change within 5 s; it may yet apply it, or have declined "
                 "it, so check `shardwire options list` and the emitter's console");
}

absl::StatusOr<control::ProbeStatus> LiveBackend::RunProbe() {
  return mailbox_.Ask<control::ProbeStatus>([&] {
    parts_.prober.RunNow(Uptime());
    return parts_.prober.status();
  });
}

std::vector<std::string> LiveBackend::ReasonsNotReady() {
  std::vector<std::string> reasons;
  if (const std::string why = parts_.loop.pause_reason(); !why.empty()) {
    reasons.push_back("intake is paused: " + why);
  }
  for (outputs::Follower& follower : parts_.outputs.followers()) {
    const std::string why = follower.identity().holds_back() ? follower.trouble() : "";
    if (!why.empty()) reasons.push_back(Cat(follower.identity().title(), ": ", why));
  }
  return reasons;
}

}  // namespace shardwire::api
