#include "link/server.h"

#include <optional>
#include <utility>
// Boost 1.74 needs <utility> first.
#include <boost/asio/post.hpp>

#include "base/status.h"
#include "link/tcp_listener.h"
#include "link/zmq_router.h"
#include "os/asio.h"
#include "os/clock.h"
#include "os/secret.h"
#include "os/socket.h"

namespace shardwire::link {
namespace {

namespace asio = boost::asio;

class AsioServer final : public Server {
 public:
  explicit AsioServer(Receiver& receiver) : receiver_(receiver), tcp_(io_, receiver, last_id_) {}

  absl::Status Open(const Address& tcp, const std::string& zmq_endpoint) {
    SW_TRY(tcp_.Listen(tcp));
    if (zmq_endpoint.empty()) return absl::OkStatus();
    SW_ASSIGN(zmq_, ZmqRouter::Bind(zmq_endpoint, receiver_, last_id_));
    for (const zmq::fd_t descriptor : zmq_->descriptors()) {
      Watch(*zmq_signals_.emplace_back(std::make_unique<Readiness>(io_, descriptor)));
    }
    return absl::OkStatus();
  }

  void Poll(Millis at_most) override {
    tcp_.Unpause();
    // ZeroMQ signals edges, and a send can swallow one, so it is always asked before a wait.
    if (!(zmq_ && zmq_->Drain())) io_.run_one_for(at_most);
    // Bounded, so that input which makes no events cannot hold back the others' acks.
    constexpr int kMaxReads = 64;
    const Millis until = Uptime() + Millis(50);
    for (int reads = 0; reads < kMaxReads; ++reads) {
      // TCP always gets one turn, however busy ZeroMQ is.
      if (io_.poll_one() == 0 || !receiver_.HasRoom() || Uptime() > until) break;
    }
  }

  void Send(const Reply& reply) override {
    if (!tcp_.Send(reply) && zmq_) zmq_->Send(reply);
  }

  void Interrupt() override {
    asio::post(io_, [] {});
  }

  Address tcp_address() const override { return tcp_.address(); }
  std::string zmq_endpoint() const override { return zmq_ ? zmq_->endpoint() : ""; }

 private:
  void Watch(Readiness& signal) {
    signal.async_wait(Readiness::wait_read, [this, &signal](boost::system::error_code error) {
      if (error) return;
      zmq_->Drain();
      Watch(signal);
    });
  }

  Receiver& receiver_;
  PeerId last_id_ = 0;
  asio::io_context io_{1};
  TcpListener tcp_;
  std::unique_ptr<ZmqRouter> zmq_;
  std::vector<std::unique_ptr<Readiness>> zmq_signals_;
};

bool IsLocalEndpoint(std::string_view zmq_endpoint) {
  constexpr std::string_view kTcp = "tcp://";
  if (zmq_endpoint.starts_with("ipc://")) return true;
  if (!zmq_endpoint.starts_with(kTcp)) return false;
  const std::string_view host = zmq_endpoint.substr(0, zmq_endpoint.rfind(':'));
  if (host.size() < kTcp.size()) return false;
  const auto address = Address::Parse(Cat(host.substr(kTcp.size()), ":0"));
  return address.ok() && (IsLoopback(*address) || address->host == "lo");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Listen(const Address& tcp,
                                                       const std::string& zmq_endpoint,
                                                       Receiver& receiver) {
  auto server = std::make_unique<AsioServer>(receiver);
  SW_TRY(server->Open(tcp, zmq_endpoint));
  return server;
}

absl::StatusOr<std::string> TokenFor(const Address& tcp, const std::string& zmq_endpoint) {
  std::string token = FromEnvironment("SHARDWIRE_LINK_TOKEN");
  const bool zmq_exposed = !zmq_endpoint.empty() && !IsLocalEndpoint(zmq_endpoint);
  if (!token.empty() || (IsLoopback(tcp) && !zmq_exposed)) return token;
  return Invalid(zmq_exposed ? zmq_endpoint : tcp.ToString(),
                 " is not a loopback address, so anyone who reaches it could speak for a shard; ",
                 "set SHARDWIRE_LINK_TOKEN, and give the emitter the same token");
}

}  // namespace shardwire::link
