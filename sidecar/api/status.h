// How a running sidecar is doing. It holds no player data.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/compact.h"
#include "control/probe.h"
#include "link/sessions.h"
#include "outputs/health.h"
#include "watch/state_query.h"

namespace shardwire::api {

struct ShardStatus {
  enum class Link { kDisconnected, kReliable, kPlain };

  std::string name;
  Link link = Link::kDisconnected;
  std::string peer;
  std::string boot_id;
  std::optional<std::int64_t> seq;
  std::optional<Millis> silent_for;
  std::optional<Instant> clock;
  std::int64_t dropped = 0;
  std::string words_problem;
  std::map<Symbol, std::int64_t> things;  // How many of each.
  bool down = false;
  bool late = false;  // It has missed two heartbeats.
  bool saving = false;
  watch::HeldNews held_news;
  std::set<std::string> rejected;  // The kinds, where that is not known to be cured.
};

struct RefusalStatus {
  link::RefusedLink link;
  Millis age{};
};

struct OutputStatus {
  outputs::Health health;
  Millis backlog_age{};
};

struct KafkaSettings {
  std::string brokers;
  bool exactly_once = false;
};

struct SidecarStatus {
  Instant started_at;
  std::string paused_for;  // The reason; empty while intake is reading.
  std::string loss;
  bool erasure_unfinished = false;
  std::vector<RefusalStatus> refusals;
  std::vector<ShardStatus> shards;
  std::vector<std::pair<Symbol, std::string>> thing_topics;
  std::vector<OutputStatus> outputs;
  std::map<std::string, std::int64_t> subscriptions;  // By each channel's name.
  KafkaSettings kafka;
  std::int64_t journal_events = 0;
  std::uint64_t journal_bytes = 0;
  std::uint64_t journal_max_bytes = 0;
  std::uint64_t disk_free_bytes = 0;
  std::uint64_t disk_bytes = 0;
  control::ProbeStatus probe;
};

}  // namespace shardwire::api
