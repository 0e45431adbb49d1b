#include "outputs/owed/ledger.h"

#include <algorithm>

namespace shardwire::owed {

void Ledger::Change(const RowKey& key, absl::FunctionRef<void(Row&)> change) {
  const auto [entry, is_new] = rows_.try_emplace(key);
  Row& row = entry->second;
  if (!is_new) Index(*entry, -1);
  const Position first = is_new ? 0 : row.parcels.front().position;
  change(row);
  if (row.parcels.empty()) {
    rows_.erase(entry);
    return;
  }
  // The receiver has not refused this one yet. An account counts as refused until it is served.
  if (first != 0 && first != row.parcels.front().position) {
    row.due.reset();
    if (!key.is_account) row.failures = 0;
  }
  Index(*entry, 1);
}

void Ledger::Index(const Entry& entry, int sign) {
  const auto& [key, row] = entry;
  const auto turn = row.parcels.front().turn();
  const auto mark = [&entry, sign](auto& index, auto place) {
    if (sign > 0) {
      index.emplace(place, &entry);
    } else {
      index.erase(place);
    }
  };
  if (row.due) {
    mark(retries_, std::pair(*row.due, turn.second));
  } else {
    mark(key.is_account || key.aside != 0 ? ready_accounts_ : ready_others_, turn);
  }
  if (key.is_account) {
    refused_ += row.failures > 0 ? sign : 0;
    if (sign > 0) {
      owed_since_.insert(row.since);
    } else {
      owed_since_.erase(owed_since_.find(row.since));
    }
  } else if (key.aside == 0 && row.failures > 0) {
    others_refused_ += sign;
    if (row.due && row.failures >= kRefusalsBeforeDoubt) mark(doubted_, turn);
    holding_up_ += row.due && row.failures < kRefusalsBeforeDoubt ? sign : 0;
  }
}

void Ledger::Drop(const RowKey& key, Row& row, absl::FunctionRef<bool(const Parcel&)> chosen) {
  std::erase_if(row.parcels, [&](const Parcel& parcel) {
    if (!chosen(parcel)) return false;
    if (key.is_account) debts_.erase(parcel.position);
    (key.aside != 0 ? aside_ : queued_).erase(parcel.position);
    return true;
  });
}

std::vector<RowKey> Ledger::AsideOf(const RowKey& key, Position before) const {
  std::vector<RowKey> keys;
  if (key.is_account || aside_.empty()) return keys;
  const auto end = rows_.lower_bound({key.thread, false, before});
  for (auto at = rows_.lower_bound({key.thread, false, 1}); at != end; ++at)
    keys.push_back(at->first);
  return keys;
}

void Ledger::Enter(const Entering& event, Instant since) {
  const auto untrue = [&](const Parcel& earlier) {
    return event.supersedes && earlier.perishable && earlier.position < event.parcel.position;
  };
  for (const RowKey& key : AsideOf(event.key, event.parcel.position))
    Change(key, [&](Row& row) { Drop(key, row, untrue); });
  const RowKey& key = event.key;
  const Position position = event.parcel.position;
  Change(key, [&](Row& row) {
    if (row.parcels.empty()) row.since = since;
    Drop(key, row, untrue);
    if (!event.wanted || aside_.contains(position)) return;
    if (!(key.is_account ? debts_.emplace(position, row.since).second
                         : queued_.insert(position).second))
      return;
    // A notice never passes a removal, not even one that came after it.
    const bool before_notice =
        key.is_account && !row.parcels.empty() && row.parcels.back().perishable;
    row.parcels.insert(row.parcels.end() - (before_notice ? 1 : 0), event.parcel);
  });
}

// New events and retries take turns, so that neither can starve the other.
const Ledger::Entry* Ledger::Next(Millis now) {
  const Entry* ready = nullptr;
  if (!ready_others_.empty() && holding_up_ == 0) ready = ready_others_.begin()->second;
  if (!ready_accounts_.empty() &&
      (ready == nullptr || ready_accounts_.begin()->first < ready_others_.begin()->first))
    ready = ready_accounts_.begin()->second;
  const bool retries = NextDue() <= now && (ready == nullptr || retry_is_next_);
  retry_is_next_ = !retries;
  return retries ? retries_.begin()->second : ready;
}

const Row* Ledger::RowHeadedBy(const RowKey& key, Position position) const {
  const auto found = rows_.find(key);
  return found != rows_.end() && found->second.parcels.front().position == position ? &found->second
                                                                                    : nullptr;
}

void Ledger::Remove(const RowKey& key, Position position) {
  Change(key, [&](Row& row) {
    Drop(key, row, [position](const Parcel& parcel) { return parcel.position == position; });
  });
}

void Ledger::Delivered(const RowKey& key, Position position) {
  Change(key, [](Row& row) { row.failures = 0; });
  Remove(key, position);
  for (const RowKey& outdated : AsideOf(key, position)) Remove(outdated, outdated.aside);
  // The receiver works, so it was either down, or refuses just these.
  while (!doubted_.empty())
    Change(RowKey(doubted_.begin()->second->first), [](Row& row) { row.due.reset(); });
}

void Ledger::EndWaits(Millis now) {
  while (!retries_.empty() && NextDue() <= now)
    Change(RowKey(retries_.begin()->second->first), [](Row& row) { row.due.reset(); });
}

void Ledger::Postpone(const RowKey& key, Millis until) {
  Change(key, [until](Row& row) { row.due = until; });
}

void Ledger::Delay(const RowKey& key, Millis until, std::int64_t posted) {
  Change(key, [&](Row& row) {
    if (row.failures++ == 0) row.posted_at_first_failure = posted;
    row.due = until;
  });
}

void Ledger::SetAside(const RowKey& key) {
  const Row& row = rows_.at(key);
  const Row alone{{row.parcels.front()}, row.since, row.failures, row.due};
  const Position position = alone.parcels.front().position;
  Remove(key, position);
  Change({key.thread, false, position}, [&alone](Row& made) { made = alone; });
  aside_.insert(position);
}

Position Ledger::oldest() const {
  const Position debt = debts_.empty() ? 0 : debts_.begin()->first;
  return queued_.empty() || (debt != 0 && debt < *queued_.begin()) ? debt : *queued_.begin();
}

outputs::Debts Ledger::debts() const {
  return {.accounts = std::ssize(owed_since_),
          .refused = refused_,
          .since = owed_since_.empty() ? std::nullopt : std::optional(*owed_since_.begin()),
          .still_aside = std::ssize(aside_)};
}

void Ledger::WriteTo(Memo& memo) const {
  memo.aside.assign(aside_.begin(), aside_.end());
  memo.debts.clear();
  for (const auto& [position, since] : debts_) memo.debts.push_back({position, since});
  memo.queue_after = queued_.empty() ? std::nullopt : std::optional(*queued_.begin() - 1);
}

}  // namespace shardwire::owed
