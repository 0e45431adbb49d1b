#pragma once

#include <future>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "base/address.h"

namespace shardwire::control {

// Logs in as a game client would, on a thread of its own, and hangs up.
class LoginClient {
 public:
  explicit LoginClient(Address address) : address_(std::move(address)) {}

  // `account` is a probe's.
  void Start(const std::string& account, const std::string& password);
  // Why the last login could not be sent; given once.
  std::optional<std::string> TakeFailure();

 private:
  Address address_;
  std::future<absl::Status> login_;
};

// Each of the two is at most this long in the packet.
inline constexpr std::size_t kLoginFieldBytes = 30;

}  // namespace shardwire::control
