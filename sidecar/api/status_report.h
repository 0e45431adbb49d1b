#pragma once

#include "api/status.h"
#include "control/options_desk.h"
#include "control/prober.h"
#include "intake/loop.h"
#include "outputs/market/market.h"

namespace shardwire::api {

// The parts of a running sidecar.
struct Parts {
  const config::Settings& settings;
  const catalog::Catalog& catalog;
  intake::DataFolder& folder;
  outputs::Outputs& outputs;
  intake::Loop& loop;
  control::OptionsDesk& options;
  control::Prober& prober;
  market::Market& market;
};

// On the intake thread. It takes time in proportion to the shards and links alone, and does no I/O.
SidecarStatus GatherStatus(const Parts& parts, Millis uptime);
// On any thread: what takes a look at the disk, or a walk over the state.
absl::Status AddSlowStatus(const Parts& parts, store::Reader& reader, SidecarStatus& status);

}  // namespace shardwire::api
