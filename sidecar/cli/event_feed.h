// Where `tail` gets its events.
#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/address.h"

namespace shardwire::cli {

// A failure ends the feed.
using TakeEvent = absl::FunctionRef<absl::Status(std::string_view event)>;

// One event a line, each as soon as it has come. "-" is standard input.
absl::Status ReadEventFile(const std::string& path, TakeEvent take);

// Polls /v1/events until a stop signal. Once it has had an answer, it outlasts any outage.
absl::Status FollowSidecar(const Address& address, const std::string& data_dir, bool from_start,
                           TakeEvent take);

}  // namespace shardwire::cli
