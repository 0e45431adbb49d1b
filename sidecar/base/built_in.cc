#include "base/built_in.h"

#include <vector>

namespace shardwire {

std::span<const BuiltInFile> BuiltInFiles() {
  static const std::vector<BuiltInFile> files = {
#include "built_in_files.inc"
  };
  return files;
}

std::optional<std::string_view> FindBuiltIn(std::string_view path) {
  for (const BuiltInFile& file : BuiltInFiles()) {
    if (file.path == path) return file.text;
  }
  return std::nullopt;
}

}  // namespace shardwire
