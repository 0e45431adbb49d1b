#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/instant.h"
#include "event/cursor.h"

namespace shardwire::watch {

// One page of things, standing alerts, notices, recent logins or rejections. A filter that is empty
// or absent matches all.
struct StateQuery {
  enum class What { kThings, kAlerts, kNotices, kLogins, kRejections, kRejectionCauses };

  What what{};
  std::string after;
  std::size_t limit = 0;
  std::string shard;
  std::string acct;  // In lower case.
  std::string map;
  std::string text;  // In lower case: a part of an account or a name, or a whole key.
  std::string key;
  std::optional<Instant> due_before;
  std::string stage;                  // Things only.
  std::string rule;                   // Alerts only.
  bool by_urgency = false;            // Alerts only.
  std::optional<Instant> news_after;  // Notices only.
  std::string thing;                  // For kThings: its name, or else
  std::string topic;                  // a compacted topic.
  bool only_current = false;  // Not things that are turned off, or whose last frame was rejected.
  bool with_items = true;
};

// Why things may not be as the shard last stated them. Checkpoints hold these numbers.
enum class Doubt : std::uint8_t { kUnnamed, kNewBoot, kGap, kLoss, kTurnedOff, kUpgrade };

struct HeldNews {
  std::int64_t items = 0;
  std::string_view cause;  // In words.
};

// Of one account on one shard.
struct AccountNews {
  // An item with news that has yet to go out.
  struct Waiting {
    std::string alert_id;
    std::optional<Instant> until;   // By the shard's clock. Or else
    std::string_view held_because;  // in words.
    bool for_quiet = false;
  };

  std::string shard;
  Position notice = 0;  // The latest, if there is one.
  std::vector<Waiting> waiting;
};

struct LinkedAccount {
  std::string shard;
  std::string acct;
  std::optional<Instant> created;
};

// Counts over all shards.
struct WorldSummary {
  using Counts = std::vector<std::pair<std::string, std::int64_t>>;

  std::vector<std::pair<std::string, Counts>> things;  // As in "housesByStage".
  std::map<std::string_view, std::int64_t> alerts_by_rule;
};

}  // namespace shardwire::watch
