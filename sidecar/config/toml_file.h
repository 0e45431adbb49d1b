#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace shardwire::config {

// One value of a TOML file, as text. An array's items are joined by commas.
struct TomlEntry {
  std::vector<std::string> path;
  std::string value;
  std::string place;  // file:line, for messages.
  bool is_empty_table = false;
};

// In the order of the file.
absl::StatusOr<std::vector<TomlEntry>> ParseToml(std::string_view text, std::string_view file);

absl::Status CheckPath(std::string_view path);
absl::StatusOr<bool> ParseBool(std::string_view text);
absl::StatusOr<int> ParseInteger(std::string_view text, int least, int most);

// `unknown <what> "<word>"; did you mean "<nearest>"?`
absl::Status Unknown(std::string_view what, std::string_view word,
                     const std::vector<std::string_view>& known);

}  // namespace shardwire::config
