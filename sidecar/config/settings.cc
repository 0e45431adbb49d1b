#include "config/settings.h"

#include <filesystem>
#include <functional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "base/units.h"
#include "config/overlay.h"
#include "config/setting_parsers.h"
#include "config/toml_file.h"
#include "os/file.h"

namespace shardwire::config {
namespace {

struct Setting {
  SettingInfo info;
  Parser parse;
  bool is_path = false;  // In a file, it is relative to that file.
};

std::vector<Setting> Table(Settings& s) {
  constexpr std::chrono::seconds kSecond(1);
  AlertSettings& alerts = s.alerts;
  return {
      {{"data_dir", "shardwire-data", "The folder for the journal and the HTTP tokens."},
       Required(s.data_dir),
       true},
      {{"overlay", "", "An overlay.toml to load instead of the built-in one."},
       Text(s.overlay),
       true},
      {{"log.level", "info", "debug, info, warning or error."},
       Choice(s.log_level, {"debug", "info", "warning", "error"})},
      {{"log.format", "text", "text, or json for one object a line."},
       Choice(s.log_format, {"text", "json"})},
      {{"link.listen", "127.0.0.1:7788",
        "Where shards connect. Another machine needs SHARDWIRE_LINK_TOKEN."},
       HostPort(s.link.listen)},
      {{"link.zmq", "", "A ZeroMQ endpoint to bind as well, such as tcp://127.0.0.1:7789."},
       ZmqEndpoint(s.link.zmq)},
      {{"link.shard", "shard", "The name for an emitter that sends no hello."},
       Name(s.link.shard, "_-")},
      {{"http.listen", "127.0.0.1:7780", "Where HTTP is served."}, HostPort(s.http_listen)},
      {{"http.public", "false", "Whether anyone may search the market, with no token."},
       Bool(s.http_public)},
      {{"http.public_listen", "",
        "An address that serves the market alone, to anyone. Empty: none."},
       HostPort(s.http_public_listen)},
      {{"market.enabled", "true", "Whether to keep the index for the market's search."},
       Bool(s.market)},
      {{"journal.max_age", "7d", "Events older than this are dropped, once Kafka has them."},
       Duration(s.journal.max_age, Millis(1))},
      {{"journal.max_size", "4GiB",
        "Past this size the oldest events are dropped. If Kafka lacks them, intake pauses."},
       Size(s.journal.max_size, kMiB)},
      {{"kafka.brokers", "", "HOST:PORT of one or more brokers. Empty: no Kafka."},
       Text(s.kafka.brokers)},
      {{"kafka.topic_prefix", "shardwire", "Topics are named <prefix>.houses and so on."},
       Name(s.kafka.topic_prefix, "._-")},
      {{"kafka.delivery", "at-least-once",
        "at-least-once, or exactly-once for consumers with read_committed."},
       Choice(s.kafka.delivery, {"at-least-once", "exactly-once"})},
      {{"kafka.create_topics", "true", "Whether to create topics that are missing."},
       Bool(s.kafka.create_topics)},
      {{"kafka.partitions", "3", "Partitions of each topic that is created."},
       Integer(s.kafka.partitions, 1, 10'000)},
      {{"kafka.replicas", "-1",
        "Replicas of each topic that is created; -1: the broker's default."},
       Integer(s.kafka.replicas, -1, 100)},
      {{"alerts.login_failures.enabled", "true", "Warn of repeated wrong passwords."},
       Bool(alerts.login_failures.enabled)},
      {{"alerts.login_failures.count", "5", "How many wrong passwords raise the warning."},
       Integer(alerts.login_failures.count, 1, 100)},
      {{"alerts.login_failures.window", "10m",
        "They must come within this time. So long without one ends it."},
       Duration(alerts.login_failures.window, kSecond)},
      {{"alerts.login_after_failures.enabled", "true",
        "Warn of a successful login soon after those wrong passwords."},
       Bool(alerts.login_after_failures)},
      {{"alerts.login_new_address.enabled", "false",
        "Warn of a login from an address new to the account."},
       Bool(alerts.login_new_address)},
      {{"alerts.shard_down.enabled", "true", "Warn when a shard falls silent."},
       Bool(alerts.shard_down.enabled)},
      {{"alerts.shard_down.missed", "6", "How many missed heartbeats raise the warning."},
       Integer(alerts.shard_down.missed, 1, 10'000)},
      {{"alerts.shard_down.heartbeat", "5s",
        "The time between heartbeats, where the shard does not say."},
       Duration(alerts.shard_down.heartbeat, Millis(10))},
      {{"notices.gather", "10m", "How long an account's news is collected before it goes out."},
       Duration(alerts.notices.gather, Millis(0))},
      {{"notices.quiet", "12h", "After news, more news waits this long, unless it is urgent."},
       Duration(alerts.notices.quiet, Millis(0))},
      {{"notices.keep", "7d", "How long a notice goes on saying what has happened."},
       Duration(alerts.notices.keep, kSecond)},
      {{"mail.url", "",
        "The server for players' mail: smtps://HOST or smtp://HOST. Empty: no mail."},
       Text(s.mail.url)},
      {{"mail.from", "", "The sender, where replies go too. Empty: mail.user."}, Text(s.mail.from)},
      {{"mail.user", "", "The login at that server."}, Text(s.mail.user)},
      {{"mail.password", "", "Its password, or ${env:NAME} or ${file:PATH}."},
       Text(s.mail.password)},
      {{"mail.per_hour", "100", "The most mails in any hour. The most urgent go first."},
       Integer(s.mail.per_hour, 1, 1'000'000)},
      {{"discord.token", "", "A bot's token, or ${env:NAME} or ${file:PATH}. Empty: no bot."},
       Text(s.discord.token)},
      {{"discord.server", "", "The id of the server in which players are looked up."},
       Text(s.discord.server)},
      {{"discord.api", "https://discord.com/api/v10", "The address of Discord's API."},
       Required(s.discord.api)},
      {{"probe.account", "", "The login probe's account: probe and digits. Empty: no probe."},
       Text(alerts.probe.account)},
      {{"probe.password", "", "Its password, or ${env:NAME} or ${file:PATH}."},
       Text(s.probe.password)},
      {{"probe.address", "127.0.0.1:2593", "The shard's login port."}, HostPort(s.probe.address)},
      {{"probe.shard", "", "The shard at that address, where several connect."},
       Text(alerts.probe.shard)},
      {{"probe.interval", "2h", "The time between two test logins."},
       Duration(s.probe.interval, kSecond)},
      {{"logins.unconfirmed_after", "5s",
        "An attempt with no result for this long is unconfirmed."},
       Duration(alerts.unconfirmed_after, Millis(10))},
  };
}

// `key` is webhooks.NAME.FIELD.
absl::Status SetWebhook(std::string_view key, const std::string& value, Settings& settings) {
  const std::vector<std::string> path = absl::StrSplit(Absl(key), '.');
  if (path.size() != 3 || !IsName(path[1], "_-"))
    return Invalid("a webhook is a table [webhooks.NAME], with letters, digits, _ and - in NAME");
  Settings::Webhook& webhook = settings.webhooks[path[1]];
  const std::map<std::string_view, Parser> fields = {
      {"url", Text(webhook.url)},
      {"secret", Text(webhook.secret)},
      {"types", List(webhook.types, [](std::string& type) { return Name(type, "._-"); })},
      {"format", Choice(webhook.format, {"cloudevents", "discord", "json"})},
      {"private", Bool(webhook.is_private)}};
  if (fields.contains(path[2])) return fields.at(path[2])(value);
  return Unknown("setting", path[2], {"url", "secret", "types", "format", "private"});
}

class SettingsReader {
 public:
  explicit SettingsReader(Settings& settings) : settings_(settings), table_(Table(settings)) {
    for (const Setting& setting : table_) SW_ASSERT(setting.parse(setting.info.default_value).ok());
  }

  absl::Status Set(std::string_view key, std::string value, const std::filesystem::path& folder,
                   const std::string& place) {
    constexpr std::string_view kProperties = "kafka.properties.";
    constexpr std::string_view kFile = "${file:";
    if (value.starts_with(kFile) || key.ends_with(".location"))
      SW_TRY(Within(key, CheckPath(value)));
    if (value.starts_with(kFile) && value.ends_with('}'))
      value = Cat(kFile, (folder / value.substr(kFile.size())).string());
    if (key.starts_with(kProperties)) {
      settings_.kafka.properties[std::string(key.substr(kProperties.size()))] = value;
      return absl::OkStatus();
    }
    if (key.starts_with("webhooks.")) return Within(key, SetWebhook(key, value, settings_));
    // Rules are named with hyphens in events, so people type them so here too.
    const std::string usual_spelling = absl::StrReplaceAll(Absl(key), {{"-", "_"}});
    std::vector<std::string_view> known;
    for (const Setting& setting : table_) {
      known.push_back(setting.info.key);
      if (setting.info.key != usual_spelling) continue;
      const bool relative = setting.is_path && !value.empty();
      if (relative) SW_TRY(Within(key, CheckPath(value)));
      return Within(key, setting.parse(relative ? (folder / value).string() : value));
    }
    const std::vector<std::string> path = absl::StrSplit(usual_spelling, '.');
    const auto is_of_same_rule = [&](std::string_view one) {
      return one.starts_with(Cat("alerts.", path[1], "."));
    };
    if (path.size() != 3 || path[0] != "alerts" || std::ranges::any_of(known, is_of_same_rule))
      return UnknownSetting(key);
    settings_.rule_settings.push_back(
        {path, value, place.empty() ? Cat(key) : Cat(place, ": ", key)});
    return absl::OkStatus();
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
  const std::map<std::string, const char*> helps = {
      {"levels", "The times before the date, or the stages, at which a warning comes."},
      {"grace", "No warning for this long about one that is first seen outside a sweep."},
      {"repeat_after", "Each level comes at most once in this time."},
      {"drift", "A date that moves by more than this is an update."}};
  std::string rule;
  for (const TomlEntry& entry : BuiltInThings()) {
    if (entry.path.size() != 5) continue;
    const std::string key = Cat("alerts.", absl::StrReplaceAll(entry.path[3], {{"-", "_"}}), ".");
    if (std::exchange(rule, key) != key)
      list.push_back({key + "enabled", "true", Cat("Whether ", entry.path[3], " is raised.")});
    if (helps.contains(entry.path[4]))
      list.push_back({key + entry.path[4], entry.value, helps.at(entry.path[4])});
  }
  return list;
}

absl::Status UnknownSetting(std::string_view key, std::vector<std::string> more) {
  more.insert(more.end(), {"kafka.properties.NAME", "webhooks.NAME.url"});
  for (const SettingInfo& info : ListSettings()) more.push_back(info.key);
  return Unknown("setting", key, {more.begin(), more.end()});
}

absl::StatusOr<std::pair<std::string, std::string>> SplitAssignment(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) return Invalid("--set takes KEY=VALUE");
  return std::pair(Unquoted(assignment.substr(0, equals)), Unquoted(assignment.substr(equals + 1)));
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
      SW_TRY(Within(entry.place,
                    reader.Set(absl::StrJoin(entry.path, "."), entry.value, folder, entry.place)));
    }
  }
  for (const std::string& assignment : overrides) {
    SW_ASSIGN(const auto parts, SplitAssignment(assignment));
    SW_TRY(reader.Set(parts.first, parts.second, {}, ""));
  }
  return settings;
}

}  // namespace shardwire::config
