// The last step of a restore or a repair: the journal in `staging` takes the old one's place.
//
// It begins by making a folder in `staging` for the old files. That folder shows that the new
// journal is whole, so from then on the step is finished by whoever next holds the data folder.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace shardwire::store {

// The old files go to the folder of that name in `data_dir`. With no name, they are deleted.
absl::Status ReplaceWithStaged(const std::string& data_dir, const std::string& set_aside);

// Does nothing where none was begun. Fails where only an unfinished journal is left.
absl::Status FinishReplacement(const std::string& data_dir);

}  // namespace shardwire::store
