#include "cli/settings_flags.h"

#include <algorithm>
#include <array>

#include "base/status.h"
#include "os/installation.h"

namespace shardwire::cli {
namespace {

struct Shorthand {
  std::string_view flag;
  std::string_view value_name;
  std::string_view key;
};

constexpr std::array kShorthands = {
    Shorthand{"--data-dir", "DIR", "data_dir"},
    Shorthand{"--listen", "HOST:PORT", "link.listen"},
    Shorthand{"--zmq", "ENDPOINT", "link.zmq"},
    Shorthand{"--shard", "NAME", "link.shard"},
    Shorthand{"--http", "HOST:PORT", "http.listen"},
    Shorthand{"--brokers", "LIST", "kafka.brokers"},
    Shorthand{"--topic-prefix", "PREFIX", "kafka.topic_prefix"},
    Shorthand{"--overlay", "FILE", "overlay"},
    Shorthand{"--mail-url", "URL", "mail.url"},
    Shorthand{"--mail-from", "ADDRESS", "mail.from"},
    Shorthand{"--mail-user", "LOGIN", "mail.user"},
    Shorthand{"--mail-password", "SECRET", "mail.password"},
    Shorthand{"--discord-token", "SECRET", "discord.token"},
    Shorthand{"--discord-server", "ID", "discord.server"},
    Shorthand{"--market", "HOST:PORT", "http.public_listen"},
};

std::string HelpFor(std::string_view key) {
  for (const config::SettingInfo& info : config::ListSettings()) {
    if (info.key != key) continue;
    return info.default_value.empty() ? Cat(info.help)
                                      : Cat(info.help, " Default: ", info.default_value);
  }
  return {};
}

// The user's settings are those of one sidecar. Another must not feed its brokers and webhooks.
std::string UsersSettings(const std::vector<std::string>& assignments) {
  namespace fs = std::filesystem;
  std::error_code error;
  std::string file = FindUserPaths().settings.string();
  if (!fs::exists(file, error)) return "";
  const auto bare = config::LoadSettings("", assignments);
  if (!bare.ok()) return "";
  const bool is_named = bare->data_dir != config::LoadSettings("", {})->data_dir ||
                        std::ranges::count(assignments, "data_dir=" + bare->data_dir) > 0;
  if (!is_named && !fs::exists(bare->data_dir, error)) return file;
  const auto users = config::LoadSettings(file, {});
  if (users.ok() && fs::equivalent(users->data_dir, bare->data_dir, error)) return file;
  if (!is_named)
    log::Warning("this folder has its own shardwire-data, so ", file,
                 " is not used; pass --config to use it");
  return "";
}

}  // namespace

absl::StatusOr<config::Settings> LoadAndApply(const std::string& file,
                                              const std::vector<std::string>& assignments) {
  SW_ASSIGN(config::Settings settings, config::LoadSettings(file, assignments));
  log::SetLevel(settings.log_level);
  log::SetFormat(settings.log_format);
  return settings;
}

void SettingsFlags::AddTo(Command& command, std::initializer_list<std::string_view> shorthands) {
  for (const Shorthand& shorthand : kShorthands) {
    if (std::find(shorthands.begin(), shorthands.end(), shorthand.flag) == shorthands.end())
      continue;
    command.flags.push_back({Cat(shorthand.flag), Cat(shorthand.value_name), HelpFor(shorthand.key),
                             &shorthand_values_[shorthand.key]});
  }
  command.flags.push_back(
      {"--config", "FILE", "The settings. Default: those that setup wrote.", &file_});
  command.flags.push_back({"--set", "KEY=VALUE", "Overrides a setting. Repeatable.", &overrides_});
}

std::vector<std::string> SettingsFlags::Assignments() const {
  std::vector<std::string> assignments;
  for (const auto& [key, values] : shorthand_values_) {
    for (const std::string& value : values) assignments.push_back(Cat(key, "=", value));
  }
  assignments.insert(assignments.end(), overrides_.begin(), overrides_.end());
  return assignments;
}

absl::StatusOr<config::Settings> SettingsFlags::Load() const {
  const std::vector<std::string> assignments = Assignments();
  return LoadAndApply(file_.empty() ? UsersSettings(assignments) : file_, assignments);
}

}  // namespace shardwire::cli
