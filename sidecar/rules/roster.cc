#include "rules/roster.h"

#include "base/counters.h"
#include "base/limits.h"

namespace shardwire::rules {

bool Roster::Contradicts(const Fact& fact) const {
  if (!fact.acct_created) return false;
  const std::optional<Instant> known = CreatedOf(fact.Account());
  return known && known != fact.acct_created;
}

bool Roster::Disowns(const std::string& acct, Position position) const {
  if (position > last_removal) return false;
  const Owner* owner = owners.Find(acct);
  return owner != nullptr && position < owner->removal;
}

void Roster::See(const std::string& acct, std::optional<Instant> created, Instant now) {
  if (acct.empty() || acct.size() > kMaxSubjectBytes) return;
  Owner& owner = owners.Edit(acct);
  if (created) {
    owner.created = created;
    owner.gone = false;
  }
  owners.SetWake(acct, std::chrono::floor<std::chrono::days>(now));
  while (const auto oldest = owners.NextDue(Instant::min(), kMaxOwners)) {
    owners.Erase(*oldest);
    Count(Counter::kAccountsForgotten);
  }
}

void Roster::Remove(const std::string& acct, const Fact& removal) {
  if (owners.Find(acct) == nullptr) return;
  Owner& owner = owners.Edit(acct);
  if (removal.acct_created) owner.created = removal.acct_created;
  owner.gone = true;
  owner.removal = last_removal = removal.position;
  owner.removed_at = std::max(removal.time, owner.removed_at.value_or(Instant()) + Millis(1));
}

}  // namespace shardwire::rules
