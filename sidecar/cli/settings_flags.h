#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "config/settings.h"

namespace shardwire::cli {

// --config, --set, and the flags that stand for one setting each, such as --data-dir.
class SettingsFlags {
 public:
  // Adds them to a command, with those of the shorthand flags that it has use for.
  void AddTo(Command& command, std::initializer_list<std::string_view> shorthands);
  absl::StatusOr<config::Settings> Load() const;

 private:
  std::string file_;
  std::map<std::string_view, std::vector<std::string>> shorthand_values_;
  std::vector<std::string> overrides_;
};

}  // namespace shardwire::cli
