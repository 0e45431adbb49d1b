#pragma once

#include <vector>

#include "base/instant.h"
#include "event/decay_stage.h"

namespace shardwire {

// The rules' thresholds. Their defaults stand in config/settings.cc.
struct AlertSettings {
  struct VendorDismissal {
    bool enabled = false;
    std::vector<Millis> levels;
    Millis grace{};
    Millis repeat_after{};
    Millis drift{};
  } vendor_dismissal;
  struct HouseDecay {
    bool enabled = false;
    std::vector<Stage> levels;
  } house_decay;
  struct LoginFailures {
    bool enabled = false;
    int count = 0;
    Millis window{};
  } login_failures;
  bool login_after_failures = false;
  bool login_new_address = false;
  struct ShardDown {
    bool enabled = false;
    int missed = 0;
    Millis heartbeat{};  // Where the shard has not said.
  } shard_down;
  Millis unconfirmed_after{};
};

}  // namespace shardwire
