#pragma once

#include <memory>
#include <string>
#include <vector>
#include <zmq.hpp>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "base/log.h"
#include "link/peer.h"

namespace shardwire::link {

// The link over a ZeroMQ ROUTER: one frame a message.
//
// A ROUTER is not told when a peer leaves. Its monitor is, but names only the descriptor, so each
// peer is filed under the descriptor that its messages came on.
class ZmqRouter {
 public:
  static absl::StatusOr<std::unique_ptr<ZmqRouter>> Bind(const std::string& endpoint,
                                                         Receiver& receiver, PeerId& last_id);
  ZmqRouter(Receiver& receiver, PeerId& last_id);

  // Readable when Drain may have work.
  std::vector<zmq::fd_t> descriptors() const;
  std::string endpoint() const;
  // Reads while the receiver has room. Returns whether it did anything.
  bool Drain();
  void Send(const Reply& reply);

 private:
  struct Dealer {
    Peer peer;
    int descriptor = -1;
    bool left = false;
  };

  void ReadMonitor();
  bool ReceiveOne();
  const Peer& PeerFor(const std::string& routing_id, zmq::message_t& message);
  bool EndDeparted();

  Receiver& receiver_;
  PeerId& last_id_;
  PeerId last_heard_ = 0;  // A ROUTER cannot pause one peer, so all wait for this one.
  zmq::context_t context_;
  zmq::socket_t router_;
  zmq::socket_t monitor_;
  absl::flat_hash_map<std::string, Dealer> dealers_;
  absl::flat_hash_map<PeerId, std::string> routing_ids_;
  absl::flat_hash_map<int, bool> connected_;
  std::vector<int> greeting_;  // Accepted, with no handshake yet.
  bool any_left_ = false;
  log::Throttle throttle_;
};

}  // namespace shardwire::link
