#pragma once

#include "absl/status/statusor.h"
#include "base/address.h"

namespace shardwire {

// A connected, blocking TCP socket, which the caller closes. Each of the host's addresses gets two
// seconds.
absl::StatusOr<int> Dial(const Address& address);

}  // namespace shardwire
