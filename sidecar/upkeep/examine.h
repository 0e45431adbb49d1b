#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/alert_settings.h"
#include "store/reader.h"
#include "watch/state.h"

namespace shardwire::upkeep {

struct Examination {
  std::vector<std::string> faults;
  std::int64_t events = 0;  // That can be read.
  std::string past_loss;    // One that the journal has already recorded.
};

// Reads every byte of a journal, and builds its state, as of one moment.
Examination Examine(store::Reader& reader, const AlertSettings& settings);

// Empty where there was none, or it is over a week old.
std::string DescribeLoss(const watch::Records& records, Instant now);

}  // namespace shardwire::upkeep
