#pragma once

#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "outputs/errand.h"
#include "outputs/kafka/topics.h"

namespace shardwire::kafka {

struct FoundTopic : ListedTopic {
  std::optional<bool> compacted;  // Absent where the broker will not say.
  // These go by the first records of a topic that should be compacted.
  absl::Status readable;
  bool has_split_key = false;
};

// Reads the compacted topics to their ends.
absl::Status AddLiveKeys(const Options& options, outputs::Errand& errand);

// Those of our topics that exist and that this client may see, by short name. It changes nothing.
absl::StatusOr<std::map<std::string, FoundTopic>> InspectTopics(const Options& options);

}  // namespace shardwire::kafka
