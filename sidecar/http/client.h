#pragma once

#include "absl/status/statusor.h"
#include "base/address.h"
#include "base/instant.h"
#include "http/message.h"

namespace shardwire::http {

// One request on a connection of its own. Any answer is a Response, whatever its status.
absl::StatusOr<Response> Send(const Address& address, const Request& request,
                              Millis timeout = std::chrono::seconds(5));

}  // namespace shardwire::http
