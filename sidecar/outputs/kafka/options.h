#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/overlay.h"
#include "config/settings.h"
#include "event/cursor.h"

namespace shardwire::kafka {

struct Topic {
  std::string name;  // The short one.
  bool compacted = false;
  // One that an upgrade brings does not until it is found, since it may have yet to be created.
  bool holds_back = true;
};

struct Options {
  Epoch journal_id = 0;
  std::string brokers;
  std::string topic_prefix;
  std::vector<Topic> topics;
  bool create_topics = true;
  int partitions = 3;
  int replicas = -1;
  std::string transactional_id;                   // Empty for at-least-once.
  std::map<std::string, std::string> properties;  // The operator's, over ours.
  std::string partitioner;                        // Of those, where it is set.

  // Null for one that the overlay no longer has.
  const Topic* Find(std::string_view topic) const {
    for (const Topic& one : topics) {
      if (one.name == topic) return &one;
    }
    return nullptr;
  }
  std::string FullName(std::string_view topic) const {
    return topic_prefix + "." + std::string(topic);
  }
};

// With their secrets read.
absl::StatusOr<Options> OptionsFrom(const config::Settings::Kafka& settings,
                                    const config::Overlay& overlay, Epoch journal_id);

// What earlier producers found out about the cluster.
struct Lessons {
  bool broker_creates_topics = false;
  std::optional<std::size_t> batch_bytes;
};

// Settings that librdkafka accepts, but that will not do what the operator hopes.
std::vector<std::string> Cautions(const Options& options);

}  // namespace shardwire::kafka
