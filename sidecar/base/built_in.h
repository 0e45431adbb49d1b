// Files of the repository that are built into the binary, by their path from its root.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace shardwire {

struct BuiltInFile {
  std::string_view path;
  std::string_view text;
};

std::span<const BuiltInFile> BuiltInFiles();
std::optional<std::string_view> FindBuiltIn(std::string_view path);

}  // namespace shardwire
