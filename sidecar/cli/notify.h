#pragma once

#include "config/settings.h"
#include "notify/destination.h"

namespace shardwire::cli {

// Sends a sample by itself, so the sidecar need not be running, and prints how that went. With no
// `to`, it only checks the login. Returns whether it worked.
absl::StatusOr<bool> SendSample(const config::Settings& settings, notify::Channel channel,
                                const std::string& to);

}  // namespace shardwire::cli
