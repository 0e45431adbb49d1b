#include "outputs/owed/event_courier.h"

#include "base/status.h"
#include "base/tagged.h"
#include "event/own_kinds.h"

namespace shardwire::owed {
namespace {

// A receiver with the wrong secret may call every event bad.
constexpr std::int64_t kMaxAsideOnItsWord = 3;

}  // namespace

EventCourier::EventCourier(std::string key, Wants wants, std::unique_ptr<Way<Record>> way,
                           outputs::Feed& feed, Clock& clock, std::uint64_t seed)
    : Courier(way->Terms(), feed, clock, seed),
      way_(std::move(way)),
      sorter_(std::move(key), std::move(wants), feed, ledger(), memo()) {
  Report();
}

absl::StatusOr<bool> EventCourier::ReadOn(ClockReading now) {
  SW_ASSIGN(const bool seen_all, sorter_.ReadOn(now.wall));
  has_read_all_ = has_read_all_ || seen_all;
  if (sorter_.TakeGap()) NoteMissed(now.wall);
  return seen_all;
}

// The event is read anew for each try, since an erasure may have removed it.
absl::StatusOr<std::optional<Courier::Sending>> EventCourier::PickUp(const Ledger::Entry& entry,
                                                                     ClockReading now) {
  const RowKey key = entry.first;
  const Parcel parcel = entry.second.parcels.front();
  std::optional<Sending> sending;
  if (now.wall < parcel.expires_at) {
    SW_ASSIGN(const bool kept, feed().ReadOne(parcel.position, [&](const Record& record) {
      if (!record.is_event()) return;
      copy_ = {.first = record.position};
      event_ = copy_.Append(record.route(), record.event);
      sending = {key, record.position, Cat(record.type(), " ", record.id())};
    }));
    // A notice goes only where a later one has replaced it.
    if (!kept && key.aside == 0 && !(key.is_account && parcel.perishable)) NoteMissed(now.wall);
  }
  if (!sending) ledger().Remove(key, parcel.position);
  return sending;
}

void EventCourier::AfterReceipt(const Sending& sent, const Receipt& receipt, Instant /*now*/) {
  const Row* row = ledger().RowHeadedBy(sent.key, sent.position);
  if (row == nullptr || receipt.verdict != Receipt::Verdict::kLater ||
      receipt.fault == Receipt::Fault::kUnreachable || receipt.pause > Millis(0) ||
      sent.key.is_account || sent.key.aside != 0 || row->failures < kRefusalsBeforeDoubt)
    return;
  outputs::Tally& tally = memo().tally;
  const bool others_pass = tally.posted > row->posted_at_first_failure;
  const bool is_blamed = receipt.fault == Receipt::Fault::kBadEvent &&
                         ledger().debts().still_aside < kMaxAsideOnItsWord;
  if (!others_pass && !is_blamed) return;
  ledger().SetAside(sent.key);
  ++tally.set_aside;
  tally.last_set_aside = Cat(sent.name, ": ", receipt.why);
  log::Warning(terms().title, ": set aside ", tally.last_set_aside);
}

void EventCourier::NoteMissed(Instant now) {
  memo().tally.missed_at = now;
  misses_.Warning(terms().title,
                  ": it fell behind the journal's retention, and may have missed events");
}

void EventCourier::Describe(outputs::Health& health) {
  health.backlog += sorter_.overflow();
  // Just after a start, what is owed is still being read, and no backlog would be a guess.
  if (!has_read_all_)
    health.backlog = std::max<std::int64_t>(
        {health.backlog, std::ssize(memo().debts), feed().end() - sorter_.taken()});
  feed().Owe(ledger().oldest() != 0 ? std::optional(ledger().oldest() - 1) : std::nullopt);
}

void EventCourier::Save() {
  if (!sorter_.restored()) return;
  Memo& stored = memo();
  ledger().WriteTo(stored);
  if (sorter_.taken() < sorter_.read_through())
    stored.queue_after = std::min(stored.queue_after.value_or(sorter_.taken()), sorter_.taken());
  stored.lists_debts = true;
  if (!sorter_.wants().Has(kAccountNotice.name)) {
    stored.skipped_through = sorter_.read_through();
  } else if (stored.skipped_through == 0) {
    stored.skipped_after = ledger().oldest() != 0 ? ledger().oldest() - 1 : sorter_.read_through();
  }
  feed().Remember(tagged::Encode(stored));
  feed().Confirm(sorter_.read_through());
}

}  // namespace shardwire::owed
