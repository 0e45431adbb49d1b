#include "config/settings.h"

#include <filesystem>
#include <functional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/status.h"
#include "base/units.h"
#include "config/setting_parsers.h"
#include "config/toml_file.h"

namespace shardwire::config {
namespace {

struct Setting {
  SettingInfo info;
  Parser parse;
  bool is_path = false;  // In a file, it is relative to that file.
};

std::vector<Setting> Table(Settings& s) {
  return {
      {{"data_dir", "shardwire-data", "The folder for the journal and the HTTP tokens."},
       Required(s.data_dir),
       true},
      {{"overlay", "", "An overlay.toml to load instead of the built-in one."},
       Text(s.overlay),
       true},
      {{"log.level", "info", "debug, info, warning or error."},
       Choice(s.log_level, {"debug", "info", "warning", "error"})},
      {{"link.listen", "127.0.0.1:7788",
        "Where shards dial. Beyond loopback it needs the link token."},
       HostPort(s.link.listen)},
      {{"link.zmq", "", "A ZeroMQ endpoint to bind as well, such as tcp://127.0.0.1:7789."},
       ZmqEndpoint(s.link.zmq)},
      {{"link.shard", "shard", "The shard's name on a plain link."}, Name(s.link.shard, "_-")},
      {{"http.listen", "127.0.0.1:7780", "Where HTTP is served."}, HostPort(s.http_listen)},
      {{"journal.max_age", "7d", "Events older than this are dropped, once Kafka has them."},
       Duration(s.journal.max_age, Millis(1))},
      {{"journal.max_size", "4GiB",
        "Past this size the oldest events are dropped. If Kafka lacks them, intake pauses."},
       Size(s.journal.max_size, kMiB)},
      {{"kafka.brokers", "", "HOST:PORT of one or more brokers. Empty: no Kafka."},
       Text(s.kafka.brokers)},
      {{"kafka.topic_prefix", "shardwire", "Topics are named <prefix>.houses and so on."},
       Name(s.kafka.topic_prefix, "._-")},
      {{"kafka.create_topics", "true", "Whether to create topics that are missing."},
       Bool(s.kafka.create_topics)},
      {{"kafka.partitions", "3", "Partitions of each topic that is created."},
       Integer(s.kafka.partitions, 1, 10'000)},
      {{"kafka.replicas", "-1",
        "Replicas of each topic that is created; -1: the broker's default."},
       Integer(s.kafka.replicas, -1, 100)},
  };
}

class SettingsReader {
 public:
  explicit SettingsReader(Settings& settings) : settings_(settings), table_(Table(settings)) {
    for (const Setting& setting : table_) SW_ASSERT(setting.parse(setting.info.default_value).ok());
  }

  absl::Status Set(std::string_view key, const std::string& value,
                   const std::filesystem::path& folder) {
    constexpr std::string_view kProperties = "kafka.properties.";
    if (key.starts_with(kProperties)) {
      settings_.kafka.properties[std::string(key.substr(kProperties.size()))] = value;
      return absl::OkStatus();
    }
    std::vector<std::string_view> known = {"kafka.properties.NAME"};
    for (const Setting& setting : table_) {
      known.push_back(setting.info.key);
      if (setting.info.key != key) continue;
      const bool relative = setting.is_path && !value.empty();
      return Within(key, setting.parse(relative ? (folder / value).string() : value));
    }
    return Unknown("setting", key, known);
  }

 private:
  Settings& settings_;
  std::vector<Setting> table_;
};

// The value may be quoted, as it would be in the file.
std::string Unquoted(absl::string_view value) {
  value = absl::StripAsciiWhitespace(value);
  const bool quoted = value.size() >= 2 && value.front() == '"' && value.back() == '"';
  return std::string(quoted ? value.substr(1, value.size() - 2) : value);
}

}  // namespace

std::vector<SettingInfo> ListSettings() {
  Settings unused;
  std::vector<SettingInfo> list;
  for (const Setting& setting : Table(unused)) list.push_back(setting.info);
  return list;
}

absl::StatusOr<Settings> LoadSettings(const std::string& file,
                                      const std::vector<std::string>& overrides) {
  Settings settings;
  SettingsReader reader(settings);
  if (!file.empty()) {
    SW_ASSIGN(const std::string text, ReadTextFile(file));
    SW_ASSIGN(const std::vector<TomlEntry> entries, ParseToml(text, file));
    const auto folder = std::filesystem::path(file).parent_path();
    for (const TomlEntry& entry : entries) {
      if (entry.is_empty_table) continue;
      SW_TRY(Within(entry.place, reader.Set(absl::StrJoin(entry.path, "."), entry.value, folder)));
    }
  }
  for (const absl::string_view assignment : overrides) {
    const std::size_t equals = assignment.find('=');
    if (equals == absl::string_view::npos) return Invalid("--set takes KEY=VALUE");
    SW_TRY(reader.Set(Unquoted(assignment.substr(0, equals)),
                      Unquoted(assignment.substr(equals + 1)), {}));
  }
  return settings;
}

}  // namespace shardwire::config
