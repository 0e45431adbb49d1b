#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace shardwire::kafka {

struct Topic {
  std::string name;  // The short one.
  bool compacted = false;
};

struct Options {
  std::string brokers;
  std::string topic_prefix;
  std::vector<Topic> topics;
  bool create_topics = true;
  int partitions = 3;
  int replicas = -1;
  std::map<std::string, std::string> properties;  // The operator's, over ours.

  std::string FullName(std::string_view topic) const {
    return topic_prefix + "." + std::string(topic);
  }
};

}  // namespace shardwire::kafka
