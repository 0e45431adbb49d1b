// `check --listen`: plays the sidecar to a live emitter. It acks what it has checked, and keeps
// none.
#pragma once

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "catalog/catalog.h"
#include "config/settings.h"
#include "conform/finding.h"

namespace shardwire::conform {

struct Listening {
  Address address;
  std::optional<Millis> length;
  std::string record_path;  // Empty for none.
};

// Lines are numbered as in the recording.
absl::Status CheckLive(const Listening& listening, const catalog::Catalog& catalog,
                       const config::Settings& settings, Findings& findings,
                       absl::FunctionRef<bool()> stop_requested);

}  // namespace shardwire::conform
