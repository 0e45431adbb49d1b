#include "simulate/login_port.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "base/file.h"
#include "base/status.h"

namespace shardwire::simulate {
namespace {

constexpr std::size_t kMaxClients = 16;
constexpr std::size_t kFieldBytes = 30;
constexpr std::size_t kLoginBytes = 1 + 2 * kFieldBytes + 1;

std::string_view Field(std::string_view packet, std::size_t index) {
  const std::string_view padded = packet.substr(1 + index * kFieldBytes, kFieldBytes);
  return padded.substr(0, padded.find('\0'));
}

}  // namespace

absl::StatusOr<std::unique_ptr<LoginPort>> LoginPort::Listen(std::uint16_t port, Account account) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  auto made = std::make_unique<LoginPort>(listener, std::move(account));
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int on = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener, kMaxClients) != 0) {
    return SystemFailure(Cat("cannot listen for logins on port ", port));
  }
  return made;
}

LoginPort::~LoginPort() {
  for (const Client& client : clients_) close(client.socket);
  close(listener_);
}

std::uint16_t LoginPort::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

void LoginPort::Serve(Instant now, Frames& out) {
  if (clients_.size() < kMaxClients) {
    const int socket = accept4(listener_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket >= 0) clients_.push_back({socket});
  }
  clients_.remove_if([&](Client& client) {
    const bool done = Hear(client, now, out);
    if (done) close(client.socket);
    return done;
  });
}

bool LoginPort::Hear(Client& client, Instant now, Frames& out) const {
  std::array<char, 128> chunk{};
  const ssize_t size = recv(client.socket, chunk.data(), chunk.size(), 0);
  if (size <= 0) return size == 0 || errno != EAGAIN;
  client.received.append(chunk.data(), size);
  // A new client opens with packet 0xEF, and an old one with a bare seed.
  const std::size_t seed_bytes = client.received.starts_with('\xEF') ? 21 : 4;
  if (client.received.size() < seed_bytes + kLoginBytes) return false;
  const std::string_view packet = std::string_view(client.received).substr(seed_bytes);
  if (!packet.starts_with('\x80')) return true;

  const std::string name = ValidUtf8(Field(packet, 0), 3 * kFieldBytes);
  const bool accepted =
      account_.verdict_read_early ||
      (LowerCase(name) == LowerCase(account_.name) && Field(packet, 1) == account_.password);
  AddLogin({name, "127.0.0.1", "login", accepted}, now, out);
  return true;
}

}  // namespace shardwire::simulate
