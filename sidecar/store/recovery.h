// Puts another journal in a data folder's place. The caller holds the folder's lock.
//
// The new one is made whole in a folder of its own first, so a failure leaves the old one as it
// was.

#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace shardwire::store {

struct Repaired {
  std::string summary;    // What was kept and what was lost, in words.
  std::string set_aside;  // The folder that holds the damaged files.
};

// Adds to the new journal in the folder `staging`, which is whole by then. `old` is the file that
// it will replace, or empty.
using Amend = absl::FunctionRef<absl::Status(const std::string& staging, const std::string& old)>;

// Keeps all that can be read. An event that is lost leaves an empty note, so cursors stay valid.
absl::StatusOr<Repaired> Repair(const std::string& data_dir, Amend amend);

// `backup` has been verified. The journal that it replaces is deleted.
absl::Status Restore(const std::string& data_dir, const std::string& backup, Amend amend);

}  // namespace shardwire::store
