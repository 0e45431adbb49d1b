#include "os/socket.h"

#include <array>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "base/limits.h"
#include "base/status.h"
#include "os/native_socket.h"

namespace shardwire {
namespace {

bool IsAddressOf(int family, std::string_view text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.find('\0') != std::string_view::npos) return false;
  text.copy(terminated.data(), text.size());
  in6_addr address{};
  return inet_pton(family, terminated.data(), &address) == 1;
}

native::Handle Native(std::intptr_t descriptor) { return static_cast<native::Handle>(descriptor); }

absl::Status SocketFailure(std::string_view what, int error = native::LastError()) {
  return Failure(what, ": ", std::system_category().message(error));
}

// Returns the system's code for the failure, or 0.
int ConnectWithin(Millis patience, native::Handle handle, const addrinfo& peer) {
  if (connect(handle, peer.ai_addr, peer.ai_addrlen) == 0) return 0;
  if (!native::MustWait()) return native::LastError();
  pollfd watch{.fd = handle, .events = POLLOUT};
  if (native::Poll(watch, static_cast<int>(patience.count())) <= 0) return native::kTimedOut;
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(handle, SOL_SOCKET, SO_ERROR, reinterpret_cast<char*>(&error), &size);
  return error;
}

}  // namespace

bool IsIpv4(std::string_view text) { return IsAddressOf(AF_INET, text); }

bool IsIpv6(std::string_view text) {
  // Wine allows a leading zero in an IPv4 part.
  const std::string_view last = text.substr(text.rfind(':') + 1);
  return IsAddressOf(AF_INET6, text) && (last.find('.') == std::string_view::npos || IsIpv4(last));
}

void StopReading(std::intptr_t socket) {
  shutdown(static_cast<native::Handle>(socket), native::kStopReading);
}

bool IsLoopback(const Address& address) {
  if (IsIpv4(address.host)) return address.host.starts_with("127.");
  return address.host == "::1" || address.host == "localhost";
}

Socket::Socket(std::intptr_t descriptor) : descriptor_(descriptor) {
  if (descriptor_ >= 0) native::NeverWait(Native(descriptor_));
}

absl::StatusOr<Socket> Socket::Dial(const Address& address) {
  native::StartSockets();
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error = getaddrinfo(address.host.c_str(), Cat(address.port).c_str(), &hints, &found);
  if (error != 0) return Failure("cannot find the host: ", gai_strerror(error));
  const absl::Cleanup freer = [found] { freeaddrinfo(found); };
  absl::Status failure;
  for (const addrinfo* peer = found; peer != nullptr; peer = peer->ai_next) {
    Socket made(socket(peer->ai_family, SOCK_STREAM, 0));
    const int refusal = made.descriptor_ < 0 ? native::LastError()
                                             : ConnectWithin(std::chrono::seconds(2),
                                                             Native(made.descriptor_), *peer);
    if (refusal == 0) return made;
    failure = SocketFailure("cannot connect", refusal);
  }
  return failure;
}

absl::StatusOr<Socket> Socket::ListenOnLoopback(std::uint16_t port) {
  native::StartSockets();
  Socket made(socket(AF_INET, SOCK_STREAM, 0));
  const native::Handle handle = Native(made.descriptor_);
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  native::AllowQuickRestart(handle);
  if (bind(handle, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(handle, SOMAXCONN) != 0) {
    const int error = native::LastError();
    return SocketFailure(Cat("port ", port), error);
  }
  return made;
}

Socket::~Socket() {
  if (descriptor_ >= 0) native::Close(Native(descriptor_));
}

std::uint16_t Socket::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(Native(descriptor_), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

std::optional<Socket> Socket::Accept() const {
  Socket accepted(accept(Native(descriptor_), nullptr, nullptr));
  return accepted.descriptor_ < 0 ? std::nullopt : std::optional(std::move(accepted));
}

bool Socket::Await(Millis at_most, bool or_room) const {
  pollfd watch{.fd = Native(descriptor_), .events = POLLIN};
  if (or_room) watch.events |= POLLOUT;
  return native::Poll(watch, static_cast<int>(at_most.count())) > 0 &&
         (watch.revents & ~POLLOUT) != 0;
}

absl::StatusOr<std::size_t> Socket::Send(std::string_view bytes) const {
  const ssize_t sent = send(Native(descriptor_), bytes.data(), bytes.size(), native::kSendFlags);
  if (sent < 0 && !native::MustWait()) return SocketFailure("cannot send");
  return std::max<ssize_t>(sent, 0);
}

absl::Status Socket::Receive(std::string& input) const {
  std::array<char, 16 * kKiB> chunk{};
  const ssize_t size = recv(Native(descriptor_), chunk.data(), chunk.size(), 0);
  if (size == 0) return Failure("the connection was closed");
  if (size < 0) return native::MustWait() ? absl::OkStatus() : SocketFailure("cannot receive");
  input.append(chunk.data(), size);
  return absl::OkStatus();
}

}  // namespace shardwire
