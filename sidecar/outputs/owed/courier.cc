#include "outputs/owed/courier.h"

#include "base/status.h"
#include "base/tagged.h"
#include "outputs/owed/retry.h"

namespace shardwire::owed {
namespace {

using Fault = Receipt::Fault;
using Verdict = Receipt::Verdict;

constexpr Millis kSaveEvery(200);
// A receiver with the wrong secret may call every event bad.
constexpr std::int64_t kMaxAsideOnItsWord = 3;

Memo MemoFor(const std::string& address_hash, const outputs::Feed& feed) {
  const std::string stored = feed.memo();
  Memo memo = stored.empty() ? Memo{.added_at = feed.end()} : tagged::Decode<Memo>(stored);
  memo.added_at = std::min(memo.added_at, feed.end());  // A repair can shorten the journal.
  if (std::exchange(memo.address_hash, address_hash) != address_hash) {
    memo.tally.off = false;
    memo.failures = 0;
    memo.paused_until = {};
  }
  return memo;
}

}  // namespace

Courier::Courier(Terms terms, std::unique_ptr<Way> way, outputs::Feed& feed, Clock& clock,
                 std::uint64_t seed)
    : terms_(std::move(terms)),
      way_(std::move(way)),
      feed_(feed),
      clock_(clock),
      chance_(seed),
      memo_(MemoFor(terms_.address_hash, feed)),
      sorter_(terms_.key, terms_.wants, feed, ledger_, memo_) {
  const ClockReading now = clock_.Read();
  paused_until_ =
      now.uptime + std::min<Millis>(memo_.paused_until - now.wall, std::chrono::hours(1));
  if (memo_.tally.off) log::Warning(terms_.title, ": ", memo_.tally.last_error);
  feed_.Remember(tagged::Encode(memo_));
  Report();
}

absl::StatusOr<outputs::Output::Progress> Courier::Deliver(bool stopping) {
  const absl::StatusOr<bool> busy = Round();
  Report();
  if (const Millis now = clock_.Read().uptime; now >= next_save_ || !busy.value_or(true)) {
    next_save_ = now + kSaveEvery;
    Save();
  }
  SW_TRY(busy.status());
  if (*busy) feed_.wakeup().Notify();
  // A failure tells the follower that there is nothing to wait for.
  if (stopping && !*busy) return Failure("stopped");
  return Progress::kWell;
}

Millis Courier::NextRoundAt() const {
  if (memo_.tally.off) return Millis::max();
  return paused_until_ > clock_.Read().uptime ? paused_until_ : ledger_.NextDue();
}

absl::StatusOr<bool> Courier::Round() {
  const ClockReading now = clock_.Read();
  SW_ASSIGN(const bool seen_all, sorter_.ReadOn(now.wall));
  if (sorter_.TakeGap()) NoteMissed(now.wall);
  if (!sending_ && seen_all) {
    if (ledger_.backlog() == 0 && now.uptime >= paused_until_) memo_.failures = 0;
    const Ledger::Entry* next =
        memo_.tally.off || now.uptime < paused_until_ ? nullptr : ledger_.Next(now.uptime);
    if (next == nullptr) return false;
    SW_TRY(PickUp(*next, now.wall));
  }
  if (!sending_) return true;
  if (const std::optional<Receipt> receipt = way_->Send(sending_->record, now.wall)) {
    OnReceipt(*receipt);
    sending_.reset();
  }
  return true;
}

// The event is read anew for each try, since an erasure may have removed it.
absl::Status Courier::PickUp(const Ledger::Entry& entry, Instant now) {
  const RowKey key = entry.first;
  const Parcel parcel = entry.second.parcels.front();
  if (now < parcel.expires_at) {
    SW_ASSIGN(const bool kept, feed_.ReadOne(parcel.position, [&](const Record& record) {
      if (!record.is_event()) return;
      sending_ = {key, {.first = record.position}};
      sending_->record = sending_->copy.Append(record.route(), record.event);
    }));
    // A notice goes only where a later one has replaced it.
    if (!kept && key.aside == 0 && !(key.is_account && parcel.perishable)) NoteMissed(now);
  }
  if (!sending_) ledger_.Remove(key, parcel.position);
  return absl::OkStatus();
}

void Courier::OnReceipt(const Receipt& receipt) {
  const ClockReading now = clock_.Read();
  const bool asked_to_wait = receipt.pause > Millis(0);
  paused_until_ = now.uptime + receipt.pause;
  memo_.paused_until = asked_to_wait ? now.wall + receipt.pause : Instant();
  if (receipt.verdict == Verdict::kDelivered) {
    ++memo_.tally.posted;
    memo_.failures = 0;
    return ledger_.Delivered(sending_->key, sending_->record.position);
  }
  memo_.tally.last_error = receipt.why;
  memo_.tally.last_error_at = now.wall;
  memo_.tally.off = receipt.verdict == Verdict::kNever;
  if (memo_.tally.off) return log::Warning(terms_.title, ": ", receipt.why);
  warnings_.Warning(terms_.title, ": ", receipt.why, "; ", sending_->record.type(), " ",
                    sending_->record.id(), " is tried again");
  const bool pauses_way =
      asked_to_wait || receipt.fault == Fault::kUnreachable || receipt.fault == Fault::kNoAnswer;
  memo_.failures = pauses_way ? memo_.failures + 1 : 0;
  if (pauses_way)
    paused_until_ = std::max(paused_until_, now.uptime + WaitAfter(memo_.failures, chance_()));
  if (receipt.fault != Fault::kUnreachable) OnRefusal(receipt, now.uptime);
}

void Courier::OnRefusal(const Receipt& receipt, Millis now) {
  const RowKey& key = sending_->key;
  const Record& event = sending_->record;
  const Row* row = ledger_.RowHeadedBy(key, event.position);
  if (row == nullptr) return;
  ledger_.Delay(key, now + WaitAfter(row->failures + 1, chance_()), memo_.tally.posted);
  if (key.is_account || key.aside != 0 || row->failures < kRefusalsBeforeDoubt ||
      receipt.pause > Millis(0))
    return;
  const bool others_pass = memo_.tally.posted > row->posted_at_first_failure;
  const bool is_blamed =
      receipt.fault == Fault::kBadEvent && ledger_.debts().still_aside < kMaxAsideOnItsWord;
  if (!others_pass && !is_blamed) return;
  ledger_.SetAside(key);
  ++memo_.tally.set_aside;
  memo_.tally.last_set_aside = Cat(event.type(), " ", event.id(), ": ", receipt.why);
  log::Warning(terms_.title, ": set aside ", memo_.tally.last_set_aside);
}

void Courier::NoteMissed(Instant now) {
  memo_.tally.missed_at = now;
  warnings_.Warning(terms_.title,
                    ": it fell behind the journal's retention, and may have missed events");
}

void Courier::Report() {
  const bool failing = memo_.tally.off || memo_.failures > 0 || ledger_.has_refusals();
  if (std::exchange(failing_, failing) && !failing)
    recoveries_.Write(log::Level::kInfo, terms_.title, ": delivering again");
  outputs::Health health{.backlog = ledger_.backlog() + sorter_.overflow(),
                         .tally = memo_.tally,
                         .debts = ledger_.debts()};
  if (failing) {
    health.trouble = memo_.tally.last_error;
    health.cure = memo_.tally.off ? terms_.cure_off : terms_.cure;
  }
  feed_.Report(std::move(health));
  feed_.Owe(ledger_.oldest() != 0 ? std::optional(ledger_.oldest() - 1) : std::nullopt);
}

void Courier::Save() {
  if (!sorter_.restored()) return;
  ledger_.WriteTo(memo_);
  if (sorter_.taken() < sorter_.read_through())
    memo_.queue_after = std::min(memo_.queue_after.value_or(sorter_.taken()), sorter_.taken());
  memo_.lists_debts = true;
  feed_.Remember(tagged::Encode(memo_));
  feed_.Confirm(sorter_.read_through());
}

}  // namespace shardwire::owed
