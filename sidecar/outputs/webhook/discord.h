#pragma once

#include <string>
#include <string_view>

#include "base/instant.h"

namespace shardwire::webhook {

inline constexpr std::string_view kSampleType = "webhook.test";

// An event as the body of Discord's "Execute Webhook": text for people, which pings nobody.
std::string DiscordMessage(std::string_view event, Instant now);

}  // namespace shardwire::webhook
