#include "outputs/owed/courier.h"

#include "base/status.h"
#include "base/tagged.h"
#include "outputs/owed/retry.h"

namespace shardwire::owed {
namespace {

constexpr Millis kSaveEvery(200);

Memo MemoFor(const std::string& address_hash, const outputs::Feed& feed) {
  const std::string stored = feed.memo();
  Memo memo = stored.empty() ? Memo{.added_at = feed.end()} : tagged::Decode<Memo>(stored);
  memo.added_at = std::min(memo.added_at, feed.end());  // A repair can shorten the journal.
  memo.skipped_through = std::min(memo.skipped_through, feed.end());
  if (std::exchange(memo.address_hash, address_hash) != address_hash) {
    memo.tally.off = false;
    memo.tally.posted_elsewhere = memo.tally.posted;
    memo.failures = 0;
    memo.paused_until = {};
  }
  return memo;
}

}  // namespace

Courier::Courier(Terms terms, outputs::Feed& feed, Clock& clock, std::uint64_t seed)
    : terms_(std::move(terms)),
      feed_(feed),
      clock_(clock),
      chance_(seed),
      memo_(MemoFor(terms_.address_hash, feed)) {
  const ClockReading now = clock_.Read();
  paused_until_ =
      now.uptime + std::min<Millis>(memo_.paused_until - now.wall, std::chrono::hours(1));
  if (memo_.tally.off) log::Warning(terms_.title, ": ", memo_.tally.last_error);
  feed_.Remember(tagged::Encode(memo_));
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
  const Millis resumes_at = std::max(paused_until_, HeldUntil());
  return resumes_at > clock_.Read().uptime ? resumes_at : ledger_.NextDue();
}

absl::StatusOr<bool> Courier::Round() {
  const ClockReading now = clock_.Read();
  SW_ASSIGN(const bool seen_all, ReadOn(now));
  if (!sending_ && seen_all) {
    if (ledger_.backlog() == 0 && now.uptime >= paused_until_) memo_.failures = 0;
    const bool waits = memo_.tally.off || now.uptime < std::max(paused_until_, HeldUntil());
    const Ledger::Entry* next = waits ? nullptr : ledger_.Next(now.uptime);
    if (next == nullptr) return false;
    SW_ASSIGN(sending_, PickUp(*next, now));
  }
  if (!sending_) return true;
  if (const std::optional<Receipt> receipt = Send(now.wall)) {
    const Sending sent = *std::exchange(sending_, std::nullopt);
    const ClockReading after = clock_.Read();
    OnReceipt(sent, *receipt, after);
    AfterReceipt(sent, *receipt, after.wall);
  }
  return true;
}

void Courier::OnReceipt(const Sending& sent, const Receipt& receipt, ClockReading now) {
  using Fault = Receipt::Fault;
  using Verdict = Receipt::Verdict;
  const bool asked_to_wait = receipt.pause > Millis(0);
  paused_until_ = now.uptime + receipt.pause;
  memo_.paused_until = asked_to_wait ? now.wall + receipt.pause : Instant();
  if (receipt.verdict == Verdict::kDelivered || receipt.verdict == Verdict::kNobody) {
    memo_.tally.posted += sent.counts && receipt.verdict == Verdict::kDelivered ? 1 : 0;
    memo_.failures = 0;
    return ledger_.Delivered(sent.key, sent.position);
  }
  memo_.tally.last_error = receipt.why;
  memo_.tally.last_error_at = now.wall;
  memo_.last_cure = receipt.cure;
  memo_.tally.off = receipt.verdict == Verdict::kNever;
  if (memo_.tally.off) return log::Warning(terms_.title, ": ", receipt.why);
  warnings_.Warning(terms_.title, ": ", receipt.why, "; ", sent.name, " is tried again");
  const bool pauses_way =
      asked_to_wait || receipt.fault == Fault::kUnreachable || receipt.fault == Fault::kNoAnswer;
  memo_.failures = pauses_way ? memo_.failures + 1 : 0;
  if (pauses_way)
    paused_until_ = std::max(paused_until_, now.uptime + WaitAfter(memo_.failures, chance_()));
  const Row* row = ledger_.RowHeadedBy(sent.key, sent.position);
  if (row != nullptr && receipt.fault != Fault::kUnreachable)
    ledger_.Delay(sent.key, now.uptime + WaitAfter(row->failures + 1, chance_()),
                  memo_.tally.posted);
}

void Courier::Report() {
  const bool failing = memo_.tally.off || memo_.failures > 0 || ledger_.has_refusals();
  if (std::exchange(failing_, failing) && !failing)
    recoveries_.Write(log::Level::kInfo, terms_.title, ": delivering again");
  outputs::Health health{
      .backlog = ledger_.backlog(), .tally = memo_.tally, .debts = ledger_.debts()};
  if (failing) {
    health.trouble = memo_.tally.last_error;
    health.cure = memo_.tally.off           ? terms_.cure_off
                  : memo_.last_cure.empty() ? terms_.cure
                                            : memo_.last_cure;
  }
  Describe(health);
  feed_.Report(std::move(health));
}

}  // namespace shardwire::owed
