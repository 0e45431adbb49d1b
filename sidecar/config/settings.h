// shardwire.toml and --set. The keys, defaults and ranges stand in one table, in settings.cc.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/address.h"
#include "base/instant.h"
#include "base/log.h"
#include "base/log_format.h"
#include "config/alert_settings.h"
#include "config/toml_file.h"

namespace shardwire::config {

struct Settings {
  std::string data_dir;
  std::string overlay;
  log::Level log_level{};
  log::Format log_format{};
  Address http_listen;
  bool http_public = false;
  std::optional<Address> http_public_listen;
  bool market = false;
  struct Link {
    Address listen;
    std::string zmq;
    std::string shard;
  } link;
  struct Journal {
    Millis max_age{};
    std::uint64_t max_size = 0;
  } journal;
  struct Kafka {
    enum class Delivery { kAtLeastOnce, kExactlyOnce } delivery{};
    std::string brokers;
    std::string topic_prefix;
    int partitions = 0;
    int replicas = 0;
    bool create_topics = false;
    std::map<std::string, std::string> properties;
  } kafka;
  struct Probe {
    std::string password;
    Address address;
    Millis interval{};
  } probe;
  struct Mail {
    std::string url;
    std::string from;
    std::string user;
    std::string password;
    int per_hour = 0;
  } mail;
  struct Discord {
    std::string token;
    std::string server;
    std::string api;
  } discord;
  struct Webhook {
    enum class Format { kCloudEvents, kDiscord, kJson } format{};
    std::string url;
    std::string secret;
    std::vector<std::string> types;  // Empty for the default.
    bool is_private = false;
  };
  std::map<std::string, Webhook> webhooks;
  AlertSettings alerts;
  std::vector<TomlEntry> rule_settings;  // alerts.RULE.KEY, which only the overlay can check.
};

struct SettingInfo {
  std::string key;
  std::string default_value;
  std::string help;
};

std::vector<SettingInfo> ListSettings();
// Names the nearest setting, or the nearest of `more`.
absl::Status UnknownSetting(std::string_view key, std::vector<std::string> more = {});

// The key and the value of KEY=VALUE.
absl::StatusOr<std::pair<std::string, std::string>> SplitAssignment(const std::string& assignment);

// The defaults, then the file where one is named, then each KEY=VALUE in turn.
absl::StatusOr<Settings> LoadSettings(const std::string& file,
                                      const std::vector<std::string>& overrides);

}  // namespace shardwire::config
