// What can still be read of a journal that a restore or a repair replaces.
#pragma once

#include <string>
#include <vector>

#include "outputs/owed/claims.h"
#include "watch/state.h"

namespace shardwire::upkeep {

// A removal or an erasure of an account.
struct Ending {
  std::string shard;
  std::string acct;
  Instant time;
  bool is_erasure = false;

  static std::optional<Ending> In(const Record& record, watch::FactReader& facts);
  auto operator<=>(const Ending&) const = default;  // NOLINT(modernize-use-nullptr)
};

// What each output has yet to deliver, by its key.
std::map<std::string, owed::Claims> ClaimsByOutput(const store::OutputCursors& cursors);

struct OldJournal {
  struct Found {
    Ending ending;
    Batch undelivered;                // Its event, unless every output has had it.
    std::vector<std::string> had_by;  // The keys of those that have.
  };

  // It never fails: what cannot be read is left out.
  OldJournal(const std::string& path, const AlertSettings& settings,
             std::shared_ptr<const catalog::Things> things);

  watch::State state;
  std::vector<Found> endings;  // In order.
  store::SubscriberRecords subscribers;
  bool lost_cursors = false;
};

}  // namespace shardwire::upkeep
