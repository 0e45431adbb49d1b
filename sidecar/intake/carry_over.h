// A restore or a repair must not undo what protects players. So the new journal learns from the
// old one who has been removed or erased, who owns each name, how late its news was, and who
// is subscribed.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "config/settings.h"

namespace shardwire::intake {

// Amends the journal in the folder `staging` from the file `old`.
absl::Status CarryOver(config::Settings settings, const std::string& staging,
                       const std::string& old);

}  // namespace shardwire::intake
