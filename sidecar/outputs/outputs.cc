#include "outputs/outputs.h"

#include "base/status.h"

namespace shardwire::outputs {

absl::StatusOr<Follower*> Outputs::Add(Follower::Identity identity, const store::Journal& journal,
                                       Clock& clock) {
  SW_ASSIGN(store::Reader reader, store::Reader::Open(journal.data_dir()));
  store::OutputCursor cursor = journal.CursorOf(identity.key());
  // One that owes finds out by itself what retention has set aside for it.
  const Position oldest = identity.claim == Follower::Claim::kOwes ? 0 : journal.trimmed();
  return &followers_.emplace_back(std::move(identity), std::move(reader), std::move(cursor), oldest,
                                  journal.last().position, clock);
}

Follower* Outputs::Find(std::string_view name) {
  for (Follower& follower : followers_) {
    if (follower.identity().key() == name) return &follower;
  }
  return nullptr;
}

store::OutputCursors Outputs::Cursors() {
  store::OutputCursors cursors;
  for (Follower& follower : followers_)
    cursors[follower.identity().key()] = {follower.feed().cursor(), follower.feed().memo()};
  return cursors;
}

std::optional<Position> Outputs::HeldBackAt() {
  std::optional<Position> least;
  for (Follower& follower : followers_) {
    const Position cursor = follower.feed().settled();
    if (follower.identity().holds_back()) least = std::min(least.value_or(cursor), cursor);
  }
  return least;
}

std::vector<std::string> Outputs::Debtors() const {
  std::vector<std::string> keys;
  for (const Follower& follower : followers_) {
    if (follower.identity().claim == Follower::Claim::kOwes)
      keys.push_back(follower.identity().key());
  }
  return keys;
}

void Outputs::Stop() {
  for (Follower& follower : followers_) follower.RequestStop();
  for (Follower& follower : followers_) follower.Join();
}

}  // namespace shardwire::outputs
