// What one way has yet to deliver, and whose turn it is. It keeps only positions.
//
// - An account has a row: its undelivered removals and erasures, and then its latest notice.
// - Events of other types have a row for each thread, such as one alert.
// - Only a row's first parcel is ever sent, and a refusal delays only that row.
// - Other types stay in order while they can: new ones wait until a refusal has been repeated.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "outputs/health.h"
#include "outputs/owed/memo.h"

namespace shardwire::owed {

inline constexpr int kRefusalsBeforeDoubt = 3;

struct Parcel {
  Position position = 0;
  bool perishable = false;  // A later event of its thread may make it untrue.
  Instant expires_at = Instant::max();
  std::int64_t rank = 0;  // The lowest goes first, and among equals the earliest position.

  std::pair<std::int64_t, Position> turn() const { return {rank, position}; }
};

struct RowKey {
  std::string thread;
  bool is_account = false;
  Position aside = 0;  // An event that is set aside has a row of its own.

  auto operator<=>(const RowKey&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Row {
  std::vector<Parcel> parcels;  // Never empty.
  Instant since;
  int failures = 0;           // In a row.
  std::optional<Millis> due;  // On the uptime clock. Absent where it may go at once.
  std::int64_t posted_at_first_failure = 0;
};

class Ledger {
 public:
  using Entry = std::pair<const RowKey, Row>;

  struct Entering {
    RowKey key;
    Parcel parcel;
    bool wanted = false;
    bool supersedes = false;  // It takes the place of what is perishable in its thread.
  };

  void Enter(const Entering& event, Instant since);

  // Null where no row is due.
  const Entry* Next(Millis now);
  Millis NextDue() const {
    return retries_.empty() ? Millis::max() : retries_.begin()->first.first;
  }
  // Null where there is no such row.
  const Parcel* FirstOf(const RowKey& key) const {
    return rows_.contains(key) ? &rows_.at(key).parcels.front() : nullptr;
  }
  // Null unless that event is the first of that row.
  const Row* RowHeadedBy(const RowKey& key, Position position) const;

  void Remove(const RowKey& key, Position position);
  void Delivered(const RowKey& key, Position position);
  // Rows whose wait is over then go by their rank, and do not take turns with the others.
  void EndWaits(Millis now);
  // These three are about the row's first parcel. Only the second counts a failure.
  void Postpone(const RowKey& key, Millis until);
  void Delay(const RowKey& key, Millis until, std::int64_t posted);
  void SetAside(const RowKey& key);

  // Parcels of other types that are not set aside.
  std::size_t queued() const { return queued_.size(); }
  std::int64_t backlog() const { return std::ssize(debts_) + std::ssize(queued_); }
  // 0 where there is none.
  Position oldest() const;
  bool has_refusals() const { return refused_ > 0 || others_refused_ > 0; }
  outputs::Debts debts() const;
  void WriteTo(Memo& memo) const;

 private:
  using Rows = std::map<RowKey, Row>;
  using Turns = std::map<std::pair<std::int64_t, Position>, const Entry*>;

  // Every change of a row goes through here, which keeps the indexes true.
  void Change(const RowKey& key, absl::FunctionRef<void(Row&)> change);
  void Index(const Entry& entry, int sign);
  void Drop(const RowKey& key, Row& row, absl::FunctionRef<bool(const Parcel&)> chosen);
  std::vector<RowKey> AsideOf(const RowKey& key, Position before) const;

  Rows rows_;
  std::map<Position, Instant> debts_;  // The parcels of accounts.
  std::set<Position> queued_;
  std::set<Position> aside_;
  Turns ready_accounts_;  // And what is set aside, since neither waits for other rows.
  Turns ready_others_;
  Turns doubted_;  // Of other types, refused often, and not set aside.
  std::multiset<Instant> owed_since_;
  std::map<std::pair<Millis, Position>, const Entry*> retries_;
  std::int64_t refused_ = 0;
  std::int64_t others_refused_ = 0;
  std::int64_t holding_up_ = 0;
  bool retry_is_next_ = false;
};

}  // namespace shardwire::owed
