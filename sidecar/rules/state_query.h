#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/instant.h"
#include "event/decay_stage.h"

namespace shardwire::rules {

// One page of houses, vendors, standing alerts, notices, recent logins or rejections. A filter that
// is empty or absent matches all.
struct StateQuery {
  enum class What {
    kHouses,
    kVendors,
    kAlerts,
    kNotices,
    kTopic,
    kLogins,
    kRejections,
    kRejectionCauses
  };

  What what{};
  std::string after;
  std::size_t limit = 0;
  std::string shard;
  std::string acct;  // In lower case.
  std::string map;
  std::string text;  // In lower case: a part of an account or a name, or a whole serial.
  std::optional<std::uint32_t> serial;
  std::optional<Instant> due_before;
  std::optional<Stage> stage;         // Houses only.
  std::string rule;                   // Alerts only.
  bool by_urgency = false;            // Alerts only.
  std::optional<Instant> news_after;  // Notices only.
  std::string topic;                  // For kTopic: a compacted one.
  std::vector<std::string> left_out;  // Pointers into each event.
};

// Why houses or vendors may not be as the shard last stated them. Checkpoints hold these numbers.
enum class Doubt : std::uint8_t { kUnnamed, kNewBoot, kGap, kLoss, kTurnedOff, kUpgrade };

struct HeldNews {
  std::int64_t items = 0;
  std::string_view cause;  // In words.
};

struct LinkedAccount {
  std::string shard;
  std::string acct;
  std::optional<Instant> created;
};

// Counts over all shards.
struct WorldSummary {
  static constexpr std::array<std::string_view, 6> kTimeLeftNames = {"overdue", "24h",   "72h",
                                                                     "7d",      "later", "none"};

  std::array<std::int64_t, kStageNames.size()> houses_by_stage{};
  std::array<std::int64_t, kTimeLeftNames.size()> vendors_by_time_left{};
  std::map<std::string_view, std::int64_t> alerts_by_rule;
};

}  // namespace shardwire::rules
