#pragma once

#include <map>
#include <string>

#include "json/fields.h"

namespace shardwire::cli {

// One entry of /v1/status's `shards`, in words.
std::string DescribeShard(const Fields& shard);

// "2 houses, 1 vendor, 3 boats".
std::string DescribeCounts(const Fields& holder, std::string_view last_joint = ", ");
std::string DescribeHeldNews(const Fields& shard);
std::string DescribeOutput(const Fields& output);
// For each way that has subscribers and is not set up, what to say of that.
std::map<std::string, std::string> StrandedSubscribers(const Fields& status);
std::string DescribeProbe(const Fields& probe);

// All of /v1/status, a line for each subject.
std::string DescribeStatus(const Fields& status);

std::vector<Fields> ShardsOf(const Fields& status);
// Less the one that stops delivery.
std::vector<std::string> WarningsOf(const Fields& output);

}  // namespace shardwire::cli
