#pragma once

#include <memory>

#include "config/settings.h"
#include "notify/letter.h"
#include "outputs/owed/way.h"

namespace shardwire::pipeline {

using WayToPlayers = std::unique_ptr<owed::Way<notify::Letter>>;

// Null where the settings do not offer it. It fails where they are wrong.
absl::StatusOr<WayToPlayers> WayFor(notify::Channel channel, const config::Settings& settings);

}  // namespace shardwire::pipeline
