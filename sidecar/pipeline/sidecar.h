#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "config/settings.h"

namespace shardwire::pipeline {

// Runs the whole sidecar until `stop_requested`, or until the store proves damaged.
absl::Status RunSidecar(const config::Settings& settings, absl::FunctionRef<bool()> stop_requested);

}  // namespace shardwire::pipeline
