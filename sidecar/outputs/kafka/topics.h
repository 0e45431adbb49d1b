#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "outputs/kafka/options.h"

struct rd_kafka_s;

namespace shardwire::kafka {

// For each partition, the offset that its next record gets.
using Ends = std::vector<std::int64_t>;

struct ListedTopic {
  int partitions = 0;
  int leaderless_partitions = 0;
};
// Those under our prefix that exist and that this client may see, by short name.
using TopicList = std::map<std::string, ListedTopic, std::less<>>;
absl::StatusOr<TopicList> ListTopics(rd_kafka_s* client, const Options& options, int timeout_ms);

// By short name. absl::AlreadyExistsError: it was there after all. Any other failure is the
// broker's answer, with the cure.
using Creations = std::map<std::string, absl::Status>;
// It fails as a whole where the broker has given no answer.
absl::StatusOr<Creations> CreateTopics(rd_kafka_s* client, const Options& options,
                                       const std::vector<Topic>& topics);

}  // namespace shardwire::kafka
