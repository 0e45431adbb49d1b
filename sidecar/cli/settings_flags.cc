#include "cli/settings_flags.h"

#include <algorithm>
#include <array>

#include "base/status.h"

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
};

std::string HelpFor(std::string_view key) {
  for (const config::SettingInfo& info : config::ListSettings()) {
    if (info.key != key) continue;
    return info.default_value.empty() ? Cat(info.help)
                                      : Cat(info.help, " Default: ", info.default_value);
  }
  return {};
}

}  // namespace

void SettingsFlags::AddTo(Command& command, std::initializer_list<std::string_view> shorthands) {
  for (const Shorthand& shorthand : kShorthands) {
    if (std::find(shorthands.begin(), shorthands.end(), shorthand.flag) == shorthands.end())
      continue;
    command.flags.push_back({Cat(shorthand.flag), Cat(shorthand.value_name), HelpFor(shorthand.key),
                             &shorthand_values_[shorthand.key]});
  }
  command.flags.push_back({"--config", "FILE", "A shardwire.toml.", &file_});
  command.flags.push_back({"--set", "KEY=VALUE", "Overrides a setting. Repeatable.", &overrides_});
}

absl::StatusOr<config::Settings> SettingsFlags::Load() const {
  std::vector<std::string> assignments;
  for (const auto& [key, values] : shorthand_values_) {
    for (const std::string& value : values) assignments.push_back(Cat(key, "=", value));
  }
  assignments.insert(assignments.end(), overrides_.begin(), overrides_.end());
  SW_ASSIGN(config::Settings settings, config::LoadSettings(file_, assignments));
  log::SetLevel(settings.log_level);
  log::SetFormat(settings.log_format);
  return settings;
}

}  // namespace shardwire::cli
