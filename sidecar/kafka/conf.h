#pragma once

#include "absl/status/statusor.h"
#include "kafka/handles.h"
#include "kafka/options.h"

namespace shardwire::kafka {

// Our producer settings with the operator's on top.
absl::StatusOr<Conf> ProducerConf(const Options& options, bool broker_creates_topics);

}  // namespace shardwire::kafka
