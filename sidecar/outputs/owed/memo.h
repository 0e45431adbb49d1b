// What a Courier stores beside its cursor. It holds no secret and no player's name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "event/batch.h"
#include "outputs/health.h"
#include "outputs/owed/quota.h"

namespace shardwire::owed {

// The cursor is how far it has read. What it still owes to accounts from before there is listed.
struct Memo {
  struct Debt {
    Position position = 0;
    Instant since;

    static void Members(auto& self, auto& archive) { archive(1, self.position)(2, self.since); }
  };

  Position added_at = 0;     // The journal's end when it first ran.
  std::string address_hash;  // A new address ends `off` and any waiting.
  int failures = 0;          // Of the whole way, in a row.
  Instant paused_until;
  outputs::Tally tally;
  std::vector<Position> aside;
  std::vector<Debt> debts;              // In order.
  std::optional<Position> queue_after;  // Where events of other types wait, if before the cursor.
  bool lists_debts = false;             // False in a memo of release 0.2.0.
  std::string last_cure;                // For the last error, where it has its own.
  Quota quota;
  Position skipped_after = 0;  // Between these two, its types left out notices.
  Position skipped_through = 0;

  // Tag 9 is retired.
  static void Members(auto& self, auto& archive) {
    auto& tally = self.tally;
    archive(1, self.added_at)(2, self.address_hash)(3, tally.off)(4, self.failures);
    archive(5, self.paused_until)(6, tally.last_error)(7, tally.last_error_at)(8, tally.posted);
    archive(10, tally.set_aside)(11, self.aside)(12, tally.last_set_aside)(13, tally.missed_at);
    archive(14, self.debts)(15, self.queue_after)(16, self.lists_debts)(17, self.last_cure);
    archive(18, self.quota)(19, tally.posted_elsewhere);
    archive(20, self.skipped_after)(21, self.skipped_through);
  }
};

}  // namespace shardwire::owed
