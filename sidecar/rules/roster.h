// Who owns each account name of a shard. It outlives `shard forget`. Only the fold changes it.
#pragma once

#include <optional>
#include <string>

#include "rules/fact.h"
#include "rules/table.h"

namespace shardwire::rules {

inline constexpr std::size_t kMaxOwners = 200'000;

struct Owner {
  std::optional<Instant> created;
  bool gone = false;  // It was removed, and nobody is known to have taken the name since.
  // The name's latest removal. The time only ever rises, and compares across journals.
  Position removal = 0;
  std::optional<Instant> removed_at;

  static void Members(auto& self, auto& archive) {
    archive(1, self.created)(2, self.gone)(3, self.removal)(4, self.removed_at);
  }
};

struct Roster {
  // Absent where it is not known, or the account is gone.
  std::optional<Instant> CreatedOf(const std::string& acct) const {
    const Owner* owner = owners.Find(acct);
    return owner != nullptr && !owner->gone ? owner->created : std::nullopt;
  }
  // Whether the event is about another owner of the name than the one that is remembered.
  bool Contradicts(const Fact& fact) const;
  // Whether what was stated at `position` was an earlier owner's.
  bool Disowns(const std::string& acct, Position position) const;

  // Makes its entry where there is none.
  void See(const std::string& acct, std::optional<Instant> created, Instant now);
  void Remove(const std::string& acct, const Fact& removal);

  Table<std::string, Owner> owners;  // An entry's timer is the day when it was last seen.
  Position last_removal = 0;
  Instant news_floor;  // Websites may have had news this late that the shard's state has lost.

  static void Members(auto& self, auto& archive) {
    archive(1, self.last_removal)(2, self.news_floor);
  }
};

}  // namespace shardwire::rules
