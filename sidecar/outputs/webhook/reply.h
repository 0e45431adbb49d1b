// What a receiver's answer means.
#pragma once

#include <string_view>

#include "outputs/owed/way.h"

namespace shardwire::webhook {

owed::Receipt JudgeReply(int status, std::string_view body, bool from_discord);

}  // namespace shardwire::webhook
