// Compares two schema files or two overlays, and decides which changes fail a build.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "schema/compare.h"

namespace shardwire::conform {

struct CompatChange {
  schema::Change change;
  // Set where the pointer leads into a kind's schema, not into the overlay.
  std::string kind;
  int old_protocol = 0;
  int new_protocol = 0;
  bool bumped = false;  // It comes with a new protocol number.

  bool Fails() const { return change.breaks != schema::Breaks::kNobody && !bumped; }
};
using CompatChanges = std::vector<CompatChange>;

// A name that ends in .toml is an overlay.
absl::StatusOr<CompatChanges> CompareFiles(const std::string& old_path,
                                           const std::string& new_path);

}  // namespace shardwire::conform
