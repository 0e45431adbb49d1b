#include "base/dial.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "base/file.h"
#include "base/status.h"

namespace shardwire {

absl::StatusOr<int> Dial(const Address& address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error = getaddrinfo(address.host.c_str(), Cat(address.port).c_str(), &hints, &found);
  if (error != 0) return Failure("cannot find the host: ", gai_strerror(error));
  const absl::Cleanup freer = [found] { freeaddrinfo(found); };
  absl::Status failure;
  for (const addrinfo* peer = found; peer != nullptr; peer = peer->ai_next) {
    const int descriptor = socket(peer->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const timeval patience{.tv_sec = 2};  // The send timeout bounds connect() too.
    if (descriptor >= 0 &&
        setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
        connect(descriptor, peer->ai_addr, peer->ai_addrlen) == 0) {
      return descriptor;
    }
    if (errno == EINPROGRESS) errno = ETIMEDOUT;
    failure = SystemFailure("cannot connect");
    if (descriptor >= 0) close(descriptor);
  }
  return failure;
}

}  // namespace shardwire
