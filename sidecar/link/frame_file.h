#pragma once

#include <string>

#include "absl/status/status.h"
#include "link/framer.h"

namespace shardwire::link {

// What an array at the top of a .json file stands for.
enum class TopArray { kFrames, kOneValue };

// One frame a line; "-" is standard input. A .json file may spread a frame over lines.
absl::Status ReadFrameFile(const std::string& path, TopArray top_array, LineSink sink);

}  // namespace shardwire::link
