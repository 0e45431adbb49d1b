#include "link/zmq_router.h"

#include <chrono>
#include <cstring>
#include <utility>

#include "base/limits.h"
#include "base/status.h"
#include "base/units.h"

namespace shardwire::link {
namespace {

// libzmq holds each message whole, so these two bound a peer's memory.
constexpr std::int64_t kMaxMessageBytes = kMaxLineBytes;
constexpr int kQueuedMessages = 6;
// Large messages that make small events would otherwise hold back the other peers' acks.
constexpr std::chrono::milliseconds kLongestDrain(20);
constexpr const char* kMonitorEndpoint = "inproc://monitor";

}  // namespace

ZmqRouter::ZmqRouter(Receiver& receiver, PeerId& last_id)
    : receiver_(receiver),
      last_id_(last_id),
      router_(context_, zmq::socket_type::router),
      monitor_(context_, zmq::socket_type::pair) {}

absl::StatusOr<std::unique_ptr<ZmqRouter>> ZmqRouter::Bind(const std::string& endpoint,
                                                           Receiver& receiver, PeerId& last_id) {
  try {
    auto made = std::make_unique<ZmqRouter>(receiver, last_id);
    zmq::socket_t& router = made->router_;
    router.set(zmq::sockopt::linger, 200);
    router.set(zmq::sockopt::maxmsgsize, kMaxMessageBytes);
    router.set(zmq::sockopt::rcvhwm, kQueuedMessages);
    router.set(zmq::sockopt::router_handover, true);
    router.set(zmq::sockopt::tcp_keepalive, 1);
    router.set(zmq::sockopt::ipv6, endpoint.find('[') != std::string::npos);
    // Turns away ZMTP 2.0, and 1.0, which has no greeting: an HTTP request would pass for it.
    router.set(zmq::sockopt::zap_domain, "shardwire");
    zmq_socket_monitor(router.handle(), kMonitorEndpoint,
                       ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED);
    // A full monitor would block libzmq's thread while intake is paused.
    made->monitor_.set(zmq::sockopt::rcvhwm, 0);
    made->monitor_.connect(kMonitorEndpoint);
    router.bind(endpoint);
    return made;
  } catch (const zmq::error_t& error) {
    const std::string why = Cat("cannot bind ZeroMQ to ", endpoint, ": ", error.what());
    return error.num() == EADDRINUSE ? Failure(why)
                                     : Invalid(why, "; give one such as tcp://127.0.0.1:7789");
  }
}

std::vector<zmq::fd_t> ZmqRouter::descriptors() const {
  return {router_.get(zmq::sockopt::fd), monitor_.get(zmq::sockopt::fd)};
}

std::string ZmqRouter::endpoint() const { return router_.get(zmq::sockopt::last_endpoint); }

bool ZmqRouter::Drain() {
  try {
    ReadMonitor();
    const auto until = std::chrono::steady_clock::now() + kLongestDrain;
    for (int count = 0; receiver_.HasRoom() && !receiver_.IsFullOf(last_heard_); ++count) {
      // Only now is it certain that those who left have nothing more in the queue.
      if (!ReceiveOne()) return EndDeparted() || count > 0;
      if (std::chrono::steady_clock::now() > until) break;
    }
  } catch (const zmq::error_t& error) {
    SW_ASSERT(error.num() == EINTR);
  }
  return true;
}

void ZmqRouter::ReadMonitor() {
  zmq::message_t message;
  while (monitor_.recv(message, zmq::recv_flags::dontwait)) {
    if (!message.more()) continue;  // The endpoint's name, which ends each event.
    std::uint16_t event = 0;
    int descriptor = 0;
    std::memcpy(&event, message.data(), sizeof event);
    std::memcpy(&descriptor, message.data<char>() + sizeof event, sizeof descriptor);
    if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED) {
      // It names no descriptor. A handshake is quick, so it is that of the newest connection.
      if (!greeting_.empty()) greeting_.pop_back();
      continue;
    }
    connected_[descriptor] = event == ZMQ_EVENT_ACCEPTED;
    if (event == ZMQ_EVENT_ACCEPTED) {
      greeting_.push_back(descriptor);
      continue;
    }
    any_left_ = true;
    for (auto& [routing_id, dealer] : dealers_) dealer.left |= dealer.descriptor == descriptor;
    if (std::erase(greeting_, descriptor) > 0) {
      throttle_.Warning(
          "a ZeroMQ connection ended before its handshake was done; a peer must speak ZMTP 3 "
          "(libzmq 4 or later), and ZMTP 2.0 and 1.0 are refused");
      continue;
    }
    // libzmq does not say which side hung up.
    throttle_.Write(
        log::Level::kInfo,
        "a ZeroMQ connection ended; if its peer did not close it, it sent a message over ",
        FormatSize(kMaxMessageBytes), ", and the limit for a frame is ",
        FormatSize(kMaxFrameBytes));
  }
}

bool ZmqRouter::ReceiveOne() {
  zmq::message_t routing_id;
  if (!router_.recv(routing_id, zmq::recv_flags::dontwait)) return false;
  zmq::message_t part;
  for (bool more = routing_id.more(); more && router_.recv(part); more = part.more()) {
    if (part.empty()) continue;
    const Peer& peer = PeerFor(routing_id.to_string(), part);
    last_heard_ = peer.id;
    EmitLine({part.to_string_view()}, [&](const Line& line) { receiver_.OnLine(peer, line); });
  }
  return true;
}

const Peer& ZmqRouter::PeerFor(const std::string& routing_id, zmq::message_t& message) {
  const int descriptor = zmq_msg_get(message.handle(), ZMQ_SRCFD);
  const auto [entry, is_new] = dealers_.try_emplace(routing_id);
  Dealer& dealer = entry->second;
  if (!is_new && dealer.descriptor == descriptor) return dealer.peer;
  if (!is_new) {  // A peer with a routing id of its own choosing has come back.
    receiver_.OnEnd(dealer.peer);
    routing_ids_.erase(dealer.peer.id);
  }
  const char* host = zmq_msg_gets(message.handle(), "Peer-Address");
  dealer = {.peer = {++last_id_, Cat(host == nullptr ? "a local peer" : host, " (ZeroMQ)"), false},
            .descriptor = descriptor};
  routing_ids_[dealer.peer.id] = routing_id;
  return dealer.peer;
}

bool ZmqRouter::EndDeparted() {
  if (!std::exchange(any_left_, false)) return false;
  absl::erase_if(dealers_, [this](const auto& entry) {
    const Dealer& dealer = entry.second;
    // One whose first message was read only after it left was never marked.
    const auto state = connected_.find(dealer.descriptor);
    if (!dealer.left && (state == connected_.end() || state->second)) return false;
    receiver_.OnEnd(dealer.peer);
    routing_ids_.erase(dealer.peer.id);
    return true;
  });
  return true;
}

void ZmqRouter::Send(const Reply& reply) {
  const auto routing_id = routing_ids_.find(reply.peer);
  if (routing_id == routing_ids_.end() || reply.json.empty()) return;
  // A ROUTER drops what a peer has no room for, and the next ack covers this one.
  const std::string& id = routing_id->second;
  if (zmq_send(router_.handle(), id.data(), id.size(), ZMQ_SNDMORE | ZMQ_DONTWAIT) < 0) return;
  zmq_send(router_.handle(), reply.json.data(), reply.json.size(), ZMQ_DONTWAIT);
}

}  // namespace shardwire::link
