#include "outputs/owed/letter_courier.h"

#include "absl/strings/str_split.h"
#include "base/status.h"
#include "base/tagged.h"

namespace shardwire::owed {
namespace {

using notify::Account;
using notify::Subscriber;

constexpr int kReviewsPerRound = 200;
// News comes in bursts, and the most urgent may be the last of one.
constexpr Millis kBurstGap(300);
constexpr std::chrono::seconds kLongestBurst(5);
constexpr std::chrono::seconds kAskAgainAfterDoubt(5);
// A login that has stopped working must show before a warning needs it.
constexpr std::chrono::hours kCheckEvery(24);
constexpr std::chrono::seconds kSlow(10);
constexpr std::int64_t kAfterWarnings = std::int64_t{1} << 52;

}  // namespace

LetterCourier::LetterCourier(const Sources& sources, std::unique_ptr<Way<notify::Letter>> way,
                             outputs::Feed& feed, Clock& clock, std::uint64_t seed)
    : Courier(way->Terms(), feed, clock, seed), sources_(sources), way_(std::move(way)) {
  sources_.book.Offer(sources_.channel);
  for (Account& account : sources_.book.Where([](const Account&, const Subscriber& one) {
         return one.subscription || one.code || !one.farewells.empty();
       }))
    unreviewed_.insert(std::move(account));
  Report();
}

absl::StatusOr<bool> LetterCourier::ReadOn(ClockReading now) {
  feed().Confirm(feed().end());
  unreviewed_.merge(sources_.book.TakeChanged(sources_.channel));
  for (int left = kReviewsPerRound; left > 0 && !unreviewed_.empty(); --left) {
    SW_TRY(Review(*unreviewed_.begin(), now));
    unreviewed_.erase(unreviewed_.begin());
  }
  if (now.uptime >= next_check_) {
    next_check_ = now.uptime + kCheckEvery;
    ledger().Enter(
        {.parcel = {.position = ++entered_, .perishable = true, .rank = 3 * kAfterWarnings},
         .wanted = true,
         .supersedes = true},
        now.wall);
  }
  ledger().EndWaits(now.uptime);
  memo().quota.Forget(now.wall);
  has_room_at_ = HasRoomAt(false, now);
  return unreviewed_.empty();
}

Millis LetterCourier::HasRoomAt(bool for_lesser, ClockReading now) {
  if (sources_.per_hour == 0) return {};
  const std::int64_t most =
      for_lesser ? std::max<std::int64_t>(1, sources_.per_hour / 2) : sources_.per_hour;
  return std::max(Millis(0), now.uptime + (memo().quota.HasRoomAt(most, for_lesser) - now.wall));
}

Millis LetterCourier::HeldUntil() const {
  return sources_.book.IsSynced(unsynced_) ? std::max({burst_ends_at_, has_room_at_, paced_until_})
                                           : Millis::max();
}

absl::Status LetterCourier::Review(const Account& account, ClockReading now) {
  for (const Kind kind : {Kind::kWarning, Kind::kCode, Kind::kFarewell}) {
    SW_ASSIGN(const std::optional<Owed> owed, FindOwed(account, kind, now.wall));
    const RowKey key{Cat(static_cast<int>(kind), "/", account.shard, "/", account.acct), true};
    // A refused message keeps its wait, unless it is another by now.
    const Parcel* entered = ledger().FirstOf(key);
    if (owed && entered != nullptr && entered->rank == owed->rank) continue;
    if (owed && kind == Kind::kWarning) {
      if (ledger().debts().accounts == 0) burst_began_at_ = now.uptime;
      burst_ends_at_ = std::min(now.uptime + kBurstGap, burst_began_at_ + kLongestBurst);
    }
    ledger().Enter(
        {.key = key,
         .parcel = {.position = ++entered_, .perishable = true, .rank = owed ? owed->rank : 0},
         .wanted = owed.has_value(),
         .supersedes = true},
        owed ? std::min(owed->since, now.wall) : now.wall);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<LetterCourier::Owed>> LetterCourier::FindOwed(const Account& account,
                                                                           Kind kind, Instant now) {
  if (kind == Kind::kWarning) return FindWarning(account);
  const Subscriber known = sources_.book.Find(account).value_or(Subscriber());
  if (kind == Kind::kCode) {
    const std::optional<notify::Code>& code = known.code;
    if (!code || code->to.channel != sources_.channel || code->sent || !code->failure.empty() ||
        code->expires_at <= now)
      return std::nullopt;
    return Owed{account,
                kind,
                CodeLetter(account, known, now),
                kAfterWarnings + ToUnixMillis(code->expires_at),
                code->expires_at - notify::kCodeIsGoodFor,
                code->expires_at};
  }
  for (const notify::Farewell& last : known.farewells) {
    if (last.to.channel != sources_.channel || last.expires_at() <= now) continue;
    return Owed{account,
                kind,
                FarewellLetter(account, known, last),
                2 * kAfterWarnings + ToUnixMillis(last.at),
                last.at,
                last.at};
  }
  return std::nullopt;
}

// The rule of a website: the latest notice goes out when its news is later than the last that went.
absl::StatusOr<std::optional<LetterCourier::Owed>> LetterCourier::FindWarning(
    const Account& account) {
  const watch::State& state = sources_.state;
  const notify::Vouched vouched =
      state.Locked([&] { return notify::Vouched::For(state, account.shard, account.acct); });
  const Subscriber known = sources_.book.Find(account).value_or(Subscriber());
  if (!known.subscription || known.subscription->to.channel != sources_.channel)
    return std::nullopt;
  const notify::Subscription& told = *known.subscription;
  // One that is not synced yet brings the account up again when it is.
  if (vouched.notice == 0 || vouched.notice > feed().end() ||
      (vouched.news_at <= told.news_at && told.left_out.empty()))
    return std::nullopt;
  Fields notice;
  SW_TRY(feed()
             .ReadOne(vouched.notice,
                      [&](const Record& record) {
                        simdjson::dom::element root;
                        if (parser_.parse(record.event.data(), record.event.size()).get(root) ==
                            simdjson::SUCCESS)
                          notice = Fields(root).Object("data");
                      })
             .status());
  if (!notice || !known.IsOf(notice.Time("acctCreated"))) return std::nullopt;

  Owed owed{.account = account,
            .rank = kAfterWarnings - 1,
            .since = std::max(told.since, *vouched.news_at),
            .stamp = told.since,
            .news_at = std::max(vouched.news_at, told.news_at)};
  std::optional<std::string> headline;
  std::vector<notify::Warning> sure;
  for (notify::Warning& warning : notify::WarningsIn(notice, vouched, state.own_things(),
                                                     account.shard, notify::Reader::kAway)) {
    const bool is_news =
        warning.news_at > told.news_at || std::ranges::count(told.left_out, warning.id) > 0;
    if (is_news && !warning.is_sure) owed.left_out.push_back(warning.id);
    if (is_news && warning.is_sure && warning.rank < owed.rank) {
      owed.rank = warning.rank;
      headline = warning.headline;
    }
    if (warning.is_sure) sure.push_back(std::move(warning));
  }
  const std::int64_t more = notice.Integer("more").value_or(0);
  // The news may be among the items that found no room in the notice.
  if (!headline && owed.left_out.empty() && more > 0 && !sure.empty() &&
      owed.news_at > told.news_at)
    headline = sure.front().headline;
  if (headline) owed.letter = WarningLetter(account, known, *headline, std::move(sure), more);
  return headline || !owed.left_out.empty() ? std::optional(owed) : std::nullopt;
}

absl::StatusOr<std::optional<Courier::Sending>> LetterCourier::PickUp(const Ledger::Entry& entry,
                                                                      ClockReading now) {
  const RowKey key = entry.first;
  const Position position = entry.second.parcels.front().position;
  began_at_ = now.uptime;
  if (!key.is_account) {
    going_ = {.letter = notify::Letter()};
    return Sending{key, position, "the check of its login", /*counts=*/false};
  }
  const std::vector<std::string> parts = absl::StrSplit(key.thread, absl::MaxSplits('/', 2));
  const auto kind = static_cast<Kind>(parts[0][0] - '0');
  SW_ASSIGN(std::optional<Owed> owed, FindOwed({parts[1], parts[2]}, kind, now.wall));
  const Millis has_room_at = HasRoomAt(kind != Kind::kWarning, now);
  if (!owed) {
    ledger().Remove(key, position);
  } else if (!owed->letter || has_room_at > now.uptime) {
    ledger().Postpone(key, owed->letter ? has_room_at : now.uptime + kAskAgainAfterDoubt);
  } else {
    going_ = *std::move(owed);
    return Sending{key, position, kind == Kind::kWarning ? "the warning" : "the message"};
  }
  return std::nullopt;
}

void LetterCourier::AfterReceipt(const Sending& sent, const Receipt& receipt, Instant now) {
  if (!sent.counts) return;
  PaceAfter(sent, receipt);
  if (receipt.verdict != Receipt::Verdict::kLater && sources_.per_hour > 0)
    memo().quota.Spend(going_.kind != Kind::kWarning, now);
  if (receipt.verdict == Receipt::Verdict::kNobody)
    log::Info(terms().title,
              ": a player cannot be reached, and is told so in the game: ", receipt.why);
  Save();  // The same commit then stores the quota.
  unsynced_ = sources_.book.EditKnown(
      going_.account, now, [&](Subscriber& subscriber) { NoteFate(receipt, now, subscriber); });
  unreviewed_.insert(std::exchange(going_, {}).account);
}

// Where one player after another is refused, the server means us, and each try costs it a login.
void LetterCourier::PaceAfter(const Sending& sent, const Receipt& receipt) {
  const bool was_in_a_row = refused_in_a_row_ >= kRefusalsBeforeDoubt;
  if (receipt.verdict != Receipt::Verdict::kLater) {
    if (was_in_a_row) ledger().EndWaits(Millis::max());
    refused_in_a_row_ = 0;
    return;
  }
  const Row* row = ledger().RowHeadedBy(sent.key, sent.position);
  if (was_in_a_row || (row != nullptr && row->failures == 1)) ++refused_in_a_row_;
  if (was_in_a_row)
    paced_until_ = clock().Read().uptime + Millis(250 << std::min(refused_in_a_row_ / 4, 7));
}

void LetterCourier::NoteFate(const Receipt& receipt, Instant now, Subscriber& subscriber) const {
  const bool is_nobody = receipt.verdict == Receipt::Verdict::kNobody;
  const bool is_settled = is_nobody || receipt.verdict == Receipt::Verdict::kDelivered;
  std::optional<notify::Subscription>& subscription = subscriber.subscription;
  if (going_.kind == Kind::kFarewell) {
    std::erase_if(subscriber.farewells, [&](const notify::Farewell& last) {
      return is_settled && last.at == going_.stamp && last.to.IsSameAs(going_.letter->to);
    });
    return;
  }
  const bool is_code = going_.kind == Kind::kCode;
  if (is_code ? !subscriber.code || subscriber.code->expires_at != going_.stamp
              : !subscription || subscription->since != going_.stamp)
    return;
  subscriber.refusal = is_settled ? "" : receipt.why;
  if (!receipt.found.empty()) (is_code ? subscriber.code->to : subscription->to).id = receipt.found;
  if (!is_settled) return;
  if (is_code) {
    subscriber.code->sent = true;
    if (is_nobody) subscriber.FailCode(receipt.why, now);
  } else if (is_nobody) {
    subscriber.remark = {Cat("Your warnings are no longer sent to ", subscription->to.Masked(),
                             ": ", receipt.why, ". Type ", subscriber.command,
                             " to start them again.")};
    subscription.reset();
  } else {
    subscription->news_at = going_.news_at;
    subscription->left_out = going_.left_out;
    subscription->told_at = now;
    subscription->told_what = going_.letter->subject;
  }
}

void LetterCourier::Describe(outputs::Health& health) {
  const ClockReading now = clock().Read();
  health.backlog = health.debts.accounts;
  health.backlog_since = health.debts.since;
  if (is_sending() && now.uptime - began_at_ >= kSlow && health.trouble.empty()) {
    health.trouble = "the server is slow to answer";
    health.cure = terms().cure;
  }
  const bool is_spent = has_room_at_ > now.uptime || (ledger().Next(Millis::min()) == nullptr &&
                                                      HasRoomAt(true, now) > now.uptime);
  if (is_spent && health.backlog > 0 && health.trouble.empty()) {
    health.trouble = Cat("the quota of ", sources_.per_hour, " messages an hour is spent",
                         has_room_at_ > now.uptime ? "" : " as far as codes may use it");
    health.cure =
        "raise mail.per_hour if your provider allows it; warnings go out by themselves, the most "
        "urgent first, and a code waits for 30 minutes";
  }
  if (health.debts.refused > 0)
    health.cure += "; `shardwire account show` lists whose messages wait";
  sources_.book.SetDelayed(sources_.channel,
                           memo().failures > 0 || refused_in_a_row_ > kRefusalsBeforeDoubt ||
                               std::max(has_room_at_, HasRoomAt(true, now)) > now.uptime);
  // So that a stop gives the message a moment to arrive.
  feed().Owe(is_sending() && going_.letter && !going_.letter->is_check()
                 ? std::optional(feed().end() - 1)
                 : std::nullopt);
}

void LetterCourier::Save() { feed().Remember(tagged::Encode(memo())); }

}  // namespace shardwire::owed
