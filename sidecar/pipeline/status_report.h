#pragma once

#include "event/status.h"
#include "pipeline/core.h"
#include "pipeline/intake_loop.h"

namespace shardwire::pipeline {

// On the main thread. It takes time in proportion to the shards and links alone.
absl::StatusOr<SidecarStatus> GatherStatus(Core& core, IntakeLoop& loop, ClockReading now);

}  // namespace shardwire::pipeline
