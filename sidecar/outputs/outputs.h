// All the outputs, as intake sees them.
#pragma once

#include <list>
#include <optional>
#include <string_view>

#include "outputs/follower.h"
#include "store/journal.h"

namespace shardwire::outputs {

class Outputs {
 public:
  // It goes on from its stored cursor, or from the oldest event that is kept.
  absl::StatusOr<Follower*> Add(Follower::Identity identity, const store::Journal& journal,
                                Clock& clock);
  // Null where there is none of that name.
  Follower* Find(std::string_view name);
  std::list<Follower>& followers() { return followers_; }

  store::OutputCursors Cursors();
  // The last event that retention may drop. Absent where no output holds it back.
  std::optional<Position> HeldBackAt();
  // The keys of those that owe.
  std::vector<std::string> Debtors() const;
  void Stop();

 private:
  std::list<Follower> followers_;
};

}  // namespace shardwire::outputs
