#include "simulate/line_socket.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "absl/strings/str_split.h"
#include "base/dial.h"
#include "base/file.h"
#include "base/status.h"

namespace shardwire::simulate {

absl::StatusOr<std::unique_ptr<LineSocket>> LineSocket::Connect(const Address& address) {
  SW_ASSIGN(const int descriptor, Dial(address));
  return std::make_unique<LineSocket>(descriptor);
}

LineSocket::~LineSocket() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<std::vector<std::string>> LineSocket::Exchange(Millis wait) {
  pollfd watch{.fd = descriptor_, .events = POLLIN};
  if (!output_.empty()) watch.events |= POLLOUT;
  if (poll(&watch, 1, static_cast<int>(wait.count())) <= 0) return std::vector<std::string>();
  // Reading comes first, so that a refusal is heard before the close that follows it.
  if ((watch.revents & ~POLLOUT) != 0) return Receive();
  const ssize_t sent =
      send(descriptor_, output_.data(), output_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0 && errno != EAGAIN) return SystemFailure("cannot send");
  if (sent > 0) output_.erase(0, sent);
  return std::vector<std::string>();
}

absl::StatusOr<std::vector<std::string>> LineSocket::Receive() {
  std::array<char, 16 * kKiB> chunk{};
  const ssize_t size = recv(descriptor_, chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (size < 0) return SystemFailure("cannot receive");
  if (size == 0) return Failure("the connection was closed");
  std::vector<std::string> lines = absl::StrSplit(input_.append(chunk.data(), size), '\n');
  input_ = std::move(lines.back());
  lines.pop_back();
  if (input_.size() > kMaxFrameBytes) return Failure("a line from the sidecar is too long");
  return lines;
}

}  // namespace shardwire::simulate
