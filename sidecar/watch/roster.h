// Who owns each account name of a shard. It outlives `shard forget`. Only the fold changes it.
#pragma once

#include <memory>

#include "watch/fact.h"
#include "watch/table.h"

namespace shardwire::watch {

inline constexpr std::size_t kMaxOwners = 500'000;

struct Owner {
  // The name's latest.
  struct Removal {
    Position position = 0;
    Date at;            // It only ever rises, and compares across journals.
    bool gone = false;  // Nobody is known to have taken the name since.

    static void Members(auto& self, auto& archive) {
      archive(1, self.position)(2, self.at)(3, self.gone);
    }
  };

  bool gone() const { return removal && removal->gone; }
  Date removed_at() const { return removal ? removal->at : Date(); }

  Date created;
  std::unique_ptr<Removal> removal;

  static void Members(auto& self, auto& archive) { archive(1, self.created)(2, self.removal); }
};

struct Roster {
  // None where it is not known, or the account is gone.
  Date CreatedOf(const Word& acct) const {
    const Owner* owner = owners.Find(acct);
    return owner != nullptr && !owner->gone() ? owner->created : Date();
  }
  // Whether the event is about another owner of the name than the one that is remembered.
  bool Contradicts(const Fact& fact) const;
  // Whether what was stated at `position` was an earlier owner's.
  bool Disowns(const Word& acct, Position position) const;

  // Makes its entry where there is none.
  void See(const Word& acct, Date created);
  void Remove(const Fact& removal);

  Table<Word, Owner> owners;
  Position last_removal = 0;
  Instant news_floor;  // Websites may have had news this late that the shard's state has lost.

  static void Members(auto& self, auto& archive) {
    archive(1, self.last_removal)(2, self.news_floor);
  }
};

}  // namespace shardwire::watch
