#include "outputs/owed/sorter.h"

#include "base/status.h"
#include "event/note.h"
#include "event/own_kinds.h"

namespace shardwire::owed {
namespace {

constexpr std::size_t kMaxQueued = 20'000;  // About 8 MB.
constexpr int kEventsPerRound = 5'000;
constexpr std::size_t kMaxThreadBytes = 256;
// Release 0.2.0 dropped the oldest beyond these, so every account's events are read again.
constexpr std::int64_t kAsideInOldMemo = 100;

}  // namespace

Sorter::Sorter(std::string key, Wants wants, outputs::Feed& feed, Ledger& ledger, const Memo& memo)
    : key_(std::move(key)),
      wants_(std::move(wants)),
      feed_(feed),
      ledger_(ledger),
      added_at_(memo.added_at),
      stored_cursor_(feed.cursor()),
      read_through_(std::max(feed.cursor(), wants_.for_people ? added_at_ : 0)),
      taken_(std::min(read_through_, memo.queue_after.value_or(read_through_))),
      seen_(taken_) {
  for (const Position position : memo.aside) unrestored_[position];
  for (const Memo::Debt& debt : memo.debts) unrestored_[debt.position] = debt.since;
  // What lies past the cursor is read anew. After a repair, those may be other events.
  unrestored_.erase(unrestored_.upper_bound(read_through_), unrestored_.end());
  if (!memo.lists_debts && memo.tally.set_aside > kAsideInOldMemo && !wants_.for_people) {
    seen_ = read_through_ = 0;
  }
}

Fields Sorter::DataOf(const Record& record) {
  simdjson::dom::element root;
  const bool parsed =
      parser_.parse(record.event.data(), record.event.size()).get(root) == simdjson::SUCCESS;
  return parsed ? Fields(root).Object("data") : Fields();
}

// A removal leaves the notice alone. Where it ends the account, the last notice follows it.
Ledger::Entering Sorter::OfAccount(const Record& record) {
  const std::string_view type = record.type();
  const bool is_notice = type == kAccountNotice.name;
  const bool is_history = record.origin == Origin::kCarried
                              ? std::exchange(had_next_carried_, false)
                              : record.position <= added_at_;
  // An erasure wipes a removal that is still owed, and takes its place.
  const bool is_wanted = wants_.Has(type) || (!is_notice && wants_.Has(kAccountRemoved));
  const std::string acct =
      is_notice ? Cat(record.route().subject) : LowerCase(DataOf(record).Text("acct"));
  return {.key = {Cat(record.shard(), "/", acct), true},
          .parcel = {record.position, is_notice},
          .wanted = is_wanted && (!is_history || (is_notice && !record.tombstone)),
          .supersedes = type != kAccountRemoved};
}

Ledger::Entering Sorter::OfAlert(const Record& record) {
  const Fields data = DataOf(record);
  const bool is_raise = record.type() == kAlertRaised.name;
  const bool is_outage = data.Text("rule") == "shard-down";
  Ledger::Entering event{.key = {Cat("alert ", data.Text("alertId"))},
                         .parcel = {record.position, is_raise},
                         .wanted = (wants_.Has(record.type()) || (is_outage && wants_.outages)) &&
                                   (is_raise || record.position > added_at_),
                         .supersedes = record.type() == kAlertCleared.name};
  if (is_raise) event.parcel.expires_at = data.Time("expiresAt").value_or(Instant::max());
  if (is_outage && wants_.for_people) {
    event.key.thread = Cat("shard ", record.shard());
    event.parcel.perishable = event.supersedes = true;
  }
  return event;
}

std::optional<Ledger::Entering> Sorter::Sort(const Record& record) {
  if (!record.is_event()) return std::nullopt;
  const std::string_view type = record.type();
  if (type == kAccountNotice.name || EndsAccount(type)) return OfAccount(record);
  if (type == kAlertRaised.name || type == kAlertUpdated.name || type == kAlertCleared.name) {
    const bool takes_alerts = wants_.outages || wants_.Has(kAlertRaised.name) || wants_.Has(type);
    return takes_alerts ? std::optional(OfAlert(record)) : std::nullopt;
  }
  if (record.position <= added_at_ || !wants_.Has(type)) return std::nullopt;
  return Ledger::Entering{.key = {Cat(record.topic, " ", record.key.substr(0, kMaxThreadBytes))},
                          .parcel = {record.position},
                          .wanted = true};
}

void Sorter::See(const Record& record, Instant now) {
  erased_ = erased_ || (record.origin == Origin::kNote && record.type() == kErasureDoneNote);
  if (record.origin == Origin::kNote && record.type() == kHadCarriedNote &&
      DataOf(record).Text("message") == key_)
    had_next_carried_ = true;
  std::optional<Ledger::Entering> event = Sort(record);
  if (event && record.position > (event->key.is_account ? read_through_ : taken_)) {
    if (!event->key.is_account && event->wanted &&
        (overflow_ > 0 || ledger_.queued() >= kMaxQueued)) {
      event->wanted = false;
      ++overflow_;
    }
    ledger_.Enter(*event, now);
  }
  seen_ = record.position;
  read_through_ = std::max(read_through_, seen_);
  if (overflow_ == 0) taken_ = std::max(taken_, seen_);
}

// Retention keeps each account's standing notice, and the endings that are still owed.
absl::Status Sorter::SeeWhatIsKept(Instant now) {
  SW_ASSIGN(const Position start, feed_.reader().Start());
  gap_ = gap_ || start > std::max(added_at_, taken_);
  SW_TRY(feed_.reader().ScanKept([&](const Record& record) {
    if (record.position > seen_ && record.position <= start) See(record, now);
  }));
  See({.position = std::max(seen_, start), .origin = Origin::kNote}, now);
  return absl::OkStatus();
}

absl::Status Sorter::RestoreSome(Instant now) {
  for (int left = kEventsPerRound; left > 0 && !unrestored_.empty(); --left) {
    const auto restore = [&, since = unrestored_.begin()->second](const Record& record) {
      const std::optional<Ledger::Entering> event = Sort(record);
      if (!event || !event->wanted || (event->key.is_account && record.position > read_through_))
        return;
      ledger_.Enter(*event, since.value_or(now));
      if (!event->key.is_account) ledger_.SetAside(event->key);
    };
    SW_TRY(feed_.ReadOne(unrestored_.begin()->first, restore).status());
    unrestored_.erase(unrestored_.begin());
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Sorter::ReadOn(Instant now) {
  SW_TRY(RestoreSome(now));
  if (!unrestored_.empty()) return false;
  if (overflow_ > 0 && ledger_.queued() < kMaxQueued / 10) {
    overflow_ = 0;
    seen_ = taken_;
  }
  int left = kEventsPerRound;
  const absl::Status status = feed_.Scan(seen_, [&](const Record& record) {
    See(record, now);
    return --left > 0;
  });
  if (std::exchange(erased_, false)) feed_.DropCopies();
  SW_TRY(absl::IsOutOfRange(status) ? SeeWhatIsKept(now) : status);
  return status.ok() && left > 0;
}

}  // namespace shardwire::owed
