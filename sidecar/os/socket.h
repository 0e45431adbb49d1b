// TCP for the simulator and the probe. The servers use Asio.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/address.h"
#include "base/instant.h"

namespace shardwire {

bool IsIpv4(std::string_view text);
bool IsIpv6(std::string_view text);
bool IsLoopback(const Address& address);

// For a socket that a library owns: from now on, a read finds its end at once.
void StopReading(std::intptr_t socket);

// Only Dial and Await ever wait.
class Socket {
 public:
  // Each of the host's addresses gets two seconds.
  static absl::StatusOr<Socket> Dial(const Address& address);
  static absl::StatusOr<Socket> ListenOnLoopback(std::uint16_t port);

  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Socket();

  std::uint16_t port() const;
  std::optional<Socket> Accept() const;

  // Waits for input, or also for room to send. Returns whether Receive has something to say.
  bool Await(Millis at_most, bool or_room = false) const;
  // Returns how many bytes it took.
  absl::StatusOr<std::size_t> Send(std::string_view bytes) const;
  // Appends what has come. The peer's close is a failure.
  absl::Status Receive(std::string& input) const;

 private:
  explicit Socket(std::intptr_t descriptor);

  std::intptr_t descriptor_;
};

}  // namespace shardwire
