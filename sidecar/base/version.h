#pragma once

#include <string_view>

namespace shardwire {

std::string_view Version();

}  // namespace shardwire
