// Which endings of accounts some output has yet to deliver, going by the stored cursors. The state
// holds each account's latest notice, but nothing else would keep these.
#pragma once

#include <limits>

#include "absl/container/btree_set.h"
#include "base/tagged.h"
#include "event/own_kinds.h"
#include "outputs/owed/memo.h"
#include "store/journal.h"

namespace shardwire::owed {

// A removal, an erasure, or the last notice, which is empty.
inline bool IsEnding(const Record& record) {
  return record.is_event() &&
         (EndsAccount(record.type()) || (record.tombstone && record.type() == kAccountNotice.name));
}

class Claims {
 public:
  // A Courier's.
  void Add(const store::OutputCursor& cursor) {
    const auto memo = tagged::Decode<Memo>(cursor.memo);
    AddAllAfter(cursor.position);
    listed_.insert(memo.aside.begin(), memo.aside.end());
    for (const Memo::Debt& debt : memo.debts) listed_.insert(debt.position);
  }
  void AddAllAfter(Position position) { unread_after_ = std::min(unread_after_, position); }

  bool Has(Position position) const {
    return position > unread_after_ || listed_.contains(position);
  }
  // The place before the first claim that comes after `position`.
  Position NextAfter(Position position) const {
    const auto next = listed_.upper_bound(position);
    return next == listed_.end() ? unread_after_ : std::min(unread_after_, *next - 1);
  }

 private:
  Position unread_after_ = std::numeric_limits<Position>::max();
  absl::btree_set<Position> listed_;
};

}  // namespace shardwire::owed
