#include "watch/roster.h"

#include "base/counters.h"
#include "base/limits.h"

namespace shardwire::watch {

bool Roster::Contradicts(const Fact& fact) const {
  if (!fact.acct_created) return false;
  const Date known = CreatedOf(fact.acct);
  return known && known != fact.acct_created;
}

bool Roster::Disowns(const Word& acct, Position position) const {
  if (position > last_removal) return false;
  const Owner* owner = owners.Find(acct);
  return owner != nullptr && owner->removal && position < owner->removal->position;
}

void Roster::See(const Word& acct, Date created) {
  if (acct.empty() || acct.view().size() > kMaxSubjectBytes) return;
  if (owners.size() >= kMaxOwners && owners.Find(acct) == nullptr)
    return Count(Counter::kAccountsForgotten);
  Owner& owner = owners.Edit(acct);
  if (!created) return;
  owner.created = created;
  if (owner.removal) owner.removal->gone = false;
}

void Roster::Remove(const Fact& removal) {
  if (owners.Find(removal.acct) == nullptr) return;
  Owner& owner = owners.Edit(removal.acct);
  if (removal.acct_created) owner.created = removal.acct_created;
  last_removal = removal.position;
  owner.removal = std::make_unique<Owner::Removal>(Owner::Removal{
      removal.position, std::max(removal.time, *owner.removed_at() + Millis(1)), true});
}

}  // namespace shardwire::watch
