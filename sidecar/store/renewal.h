// Moves the tables that hold players' data to new pages, since SQLite can leave stray copies of a
// row in the unused part of a page. The old pages are overwritten as they are freed.
//
// Each table is copied to a spare one, which then takes its name. Commits go on between the steps:
// new rows come last and are copied later, and a trigger repeats deletions in the spare table.
#pragma once

#include "store/database.h"

namespace shardwire::store {

struct Renewal {
  enum class Stage { kBeginning, kCopying, kClearing };

  // One bounded step, within a transaction.
  absl::Status Step(Database& database);
  bool done() const;

  std::size_t table = 0;
  Stage stage = Stage::kBeginning;
};

// Drops what one that was cut short has left.
absl::Status AbandonRenewal(Database& database);

}  // namespace shardwire::store
