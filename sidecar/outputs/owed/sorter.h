// Reads the journal into a Ledger: what a way wants, less what a later event has made untrue.
//
// It always reads to the end, however delivery goes. When too many events of other types wait, it
// reads on to learn what has become untrue, and comes back for the rest when there is room.
#pragma once

#include <simdjson.h>

#include <optional>

#include "json/fields.h"
#include "outputs/feed.h"
#include "outputs/owed/ledger.h"
#include "outputs/owed/way.h"

namespace shardwire::owed {

class Sorter {
 public:
  // `memo` was stored with the feed's cursor.
  Sorter(std::string key, Wants wants, outputs::Feed& feed, Ledger& ledger, const Memo& memo);

  // Reads a bounded number of events. Returns whether it has seen them all.
  absl::StatusOr<bool> ReadOn(Instant now);
  // Whether the ledger holds all that an earlier run had left.
  bool restored() const { return unrestored_.empty() && read_through_ >= stored_cursor_; }

  const Wants& wants() const { return wants_; }
  Position read_through() const { return read_through_; }
  // Wanted events that found no room, and the place before the first of them.
  std::int64_t overflow() const { return overflow_; }
  Position taken() const { return taken_; }
  // Whether retention has dropped unread events since the last call.
  bool TakeGap() { return std::exchange(gap_, false); }

 private:
  std::optional<Ledger::Entering> Sort(const Record& record);
  Ledger::Entering OfAccount(const Record& record);
  Ledger::Entering OfAlert(const Record& record);
  Fields DataOf(const Record& record);
  void See(const Record& record, Instant now);
  absl::Status SeeWhatIsKept(Instant now);
  absl::Status RestoreSome(Instant now);

  const std::string key_;
  const Wants wants_;
  outputs::Feed& feed_;
  Ledger& ledger_;
  const Position added_at_;  // Of the events up to here, it takes only what still stands.
  const Position stored_cursor_;
  std::map<Position, std::optional<Instant>> unrestored_;  // No time: it was set aside.
  Position read_through_;  // The events of accounts are sorted once,
  Position taken_;         // and the others up to here.
  Position seen_;
  std::int64_t overflow_ = 0;
  bool had_next_carried_ = false;
  bool gap_ = false;
  bool erased_ = false;
  simdjson::dom::parser parser_;
};

}  // namespace shardwire::owed
