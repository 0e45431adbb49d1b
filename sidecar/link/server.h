#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "base/address.h"
#include "base/instant.h"
#include "link/peer.h"

namespace shardwire::link {

// The link's sockets, TCP and ZeroMQ, driven by the caller's thread. Between calls to Poll nothing
// is read, so a caller that cannot store simply does not call, and the shards buffer.
class Server {
 public:
  // `zmq_endpoint` may be empty.
  static absl::StatusOr<std::unique_ptr<Server>> Listen(const Address& tcp,
                                                        const std::string& zmq_endpoint,
                                                        Receiver& receiver);
  virtual ~Server() = default;

  // Waits up to `at_most` for input, then reads what is ready while the receiver has room.
  virtual void Poll(Millis at_most) = 0;
  // Never blocks. A reply to a peer that has gone is dropped.
  virtual void Send(const Reply& reply) = 0;
  // Ends a Poll early. Any thread may call it.
  virtual void Interrupt() = 0;

  virtual Address tcp_address() const = 0;
  virtual std::string zmq_endpoint() const = 0;
};

// The link token, from the environment; empty for none. It is wrong usage to go without one where
// another machine could reach either endpoint.
absl::StatusOr<std::string> TokenFor(const Address& tcp, const std::string& zmq_endpoint);

}  // namespace shardwire::link
