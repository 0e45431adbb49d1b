#include "link/tcp_listener.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/limits.h"
#include "base/status.h"
#include "base/units.h"
#include "os/asio.h"

namespace shardwire::link {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::size_t kReadBytes = 64 * kKiB;
constexpr std::size_t kMaxUnsentBytes = 16 * kKiB;
constexpr std::size_t kMaxHeldBytes = 24 * kMiB;
// Closing with input unread sends a reset, which can destroy the last reply on its way.
constexpr std::chrono::seconds kLinger(2);

Address ToAddress(const tcp::endpoint& endpoint) {
  return {endpoint.address().to_string(), endpoint.port()};
}

// Any web page can make a browser send HTTP or TLS to a local port, with bytes of the page's
// choosing. The opening is judged rather than the first line, which the page can make any length.
constexpr std::size_t kOpeningBytes = 9;

bool IsWebRequest(std::string_view opening) {
  constexpr std::array<std::string_view, 6> kOpenings = {"POST /",    "GET /", "HEAD /",
                                                         "OPTIONS /", "PUT /", "\x16\x03"};
  return std::any_of(kOpenings.begin(), kOpenings.end(),
                     [opening](std::string_view known) { return opening.starts_with(known); });
}

}  // namespace

struct TcpListener::Connection {
  explicit Connection(tcp::socket accepted)
      : socket(std::move(accepted)), linger(socket.get_executor()) {}

  tcp::socket socket;
  asio::steady_timer linger;
  Peer peer;
  Framer framer;
  std::string opening;
  std::string unsent;
  std::uint64_t last_heard = 0;  // In the listener's count of reads and accepts.
  bool has_sent_line = false;
  bool was_answered = false;
  bool input_ended = false;  // The receiver has been told.
  bool peer_closed = false;
  bool closing = false;
  bool awaiting_room = false;
};

TcpListener::TcpListener(asio::io_context& io, Receiver& receiver, PeerId& last_id)
    : receiver_(receiver),
      last_id_(last_id),
      acceptor_(io),
      accept_pause_(io),
      buffer_(kReadBytes, '\0') {}

TcpListener::~TcpListener() = default;

absl::Status TcpListener::Listen(const Address& address) {
  try {
    tcp::resolver resolver(acceptor_.get_executor());
    const tcp::endpoint endpoint =
        *resolver.resolve(address.host, Cat(address.port), tcp::resolver::passive).begin();
    acceptor_ = tcp::acceptor(acceptor_.get_executor(), endpoint, kReuseAddress);
  } catch (const boost::system::system_error& error) {
    return Failure("cannot listen for shards on ", address.ToString(), ": ", error.code().message(),
                   "; choose another with --listen");
  }
  Accept();
  return absl::OkStatus();
}

Address TcpListener::address() const { return ToAddress(acceptor_.local_endpoint()); }

void TcpListener::Accept() {
  acceptor_.async_accept([this](error_code error, tcp::socket socket) {
    if (!error) {
      Adopt(std::move(socket));
      return Accept();
    }
    throttle_.Warning("cannot accept a connection: ", error.message());
    accept_pause_.expires_after(Millis(100));
    accept_pause_.async_wait([this](error_code) { Accept(); });
  });
}

void TcpListener::Adopt(tcp::socket socket) {
  const auto connection = std::make_shared<Connection>(std::move(socket));
  error_code ignored;  // A peer that is gone already shows at the first read.
  connection->socket.non_blocking(true, ignored);
  connection->socket.set_option(tcp::no_delay(true), ignored);
  connection->socket.set_option(asio::socket_base::keep_alive(true), ignored);
  connection->peer = {++last_id_,
                      ToAddress(connection->socket.remote_endpoint(ignored)).ToString()};
  connection->last_heard = ++heard_;
  connections_[connection->peer.id] = connection;
  AwaitInput(connection);
  if (connections_.size() <= kMaxConnections) return;
  // A reliable link is answered, and there are fewer shards than connections, so it never goes.
  const auto worth = [](const Connection& one) {
    return std::tuple(one.was_answered && !one.closing, one.has_sent_line, one.last_heard);
  };
  const auto least = std::min_element(
      connections_.begin(), std::prev(connections_.end()),
      [&](const auto& a, const auto& b) { return worth(*a.second) < worth(*b.second); });
  Drop(Handle(least->second),
       Cat(least->second->has_sent_line ? "it is the quietest plain link" : "it has sent nothing",
           ", and the limit is ", kMaxConnections, " connections"));
}

void TcpListener::AwaitInput(const Handle& connection) {
  connection->socket.async_wait(tcp::socket::wait_read, [this, connection](error_code) {
    if (connection->socket.is_open()) Read(connection);
  });
}

void TcpListener::Unpause() {
  for (const Handle& connection : std::exchange(paused_, {})) {
    if (connection->socket.is_open()) Read(connection);
  }
}

void TcpListener::Read(const Handle& connection) {
  if (receiver_.IsFullOf(connection->peer.id)) return paused_.push_back(connection);
  error_code error;
  const std::size_t size = connection->socket.read_some(asio::buffer(buffer_), error);
  if (error && error != asio::error::would_block) {
    connection->peer_closed = true;
    EndInput(*connection);
    if (connection->closing) Flush(connection);
    return;
  }
  AwaitInput(connection);
  if (!connection->input_ended) Feed(connection, std::string_view(buffer_.data(), size));
}

void TcpListener::Feed(const Handle& connection, std::string_view bytes) {
  connection->opening.append(bytes.substr(0, kOpeningBytes - connection->opening.size()));
  if (IsWebRequest(connection->opening)) {
    return Drop(connection, "it sent an HTTP request or began TLS, and this is the shards' port");
  }
  connection->last_heard = ++heard_;
  held_bytes_ -= connection->framer.held_bytes();
  connection->framer.Feed(bytes, [&](const Line& line) {
    connection->has_sent_line = true;
    receiver_.OnLine(connection->peer, line);
  });
  held_bytes_ += connection->framer.held_bytes();
  if (held_bytes_ <= kMaxHeldBytes) return;
  const auto holds_less = [](const auto& a, const auto& b) {
    return a.second->framer.held_bytes() < b.second->framer.held_bytes();
  };
  Drop(Handle(std::max_element(connections_.begin(), connections_.end(), holds_less)->second),
       Cat("unfinished lines are past their limit of ", FormatSize(kMaxHeldBytes),
           " over all connections, and this one's is the longest"));
}

void TcpListener::EndInput(Connection& connection) {
  if (std::exchange(connection.input_ended, true)) return;
  held_bytes_ -= connection.framer.held_bytes();
  connection.framer.Finish([&](const Line& line) {
    // Where we are the ones to hang up, the peer had not finished the line.
    if (connection.peer_closed) receiver_.OnLine(connection.peer, line);
  });
  receiver_.OnEnd(connection.peer);
}

bool TcpListener::Send(const Reply& reply) {
  const auto entry = connections_.find(reply.peer);
  if (entry == connections_.end()) return false;
  const Handle connection = entry->second;
  if (connection->closing) return true;
  if (!reply.json.empty()) connection->unsent.append(reply.json).push_back('\n');
  connection->was_answered = true;
  if (reply.close) {
    connection->closing = true;
    EndInput(*connection);
    connection->linger.expires_after(kLinger);
    connection->linger.async_wait([this, connection](error_code) { Drop(connection); });
  }
  Flush(connection);
  return true;
}

void TcpListener::Flush(const Handle& connection) {
  error_code error;
  std::string& unsent = connection->unsent;
  unsent.erase(0, connection->socket.write_some(asio::buffer(unsent), error));
  // A peer that no longer reads may have left frames that we have yet to read.
  if (error && error != asio::error::would_block) unsent.clear();
  if (unsent.size() > kMaxUnsentBytes) {
    return Drop(connection, Cat("it does not read its replies, and the limit is ",
                                FormatSize(kMaxUnsentBytes), " unsent"));
  }
  if (!unsent.empty()) {
    if (std::exchange(connection->awaiting_room, true)) return;
    connection->socket.async_wait(tcp::socket::wait_write, [this, connection](error_code) {
      connection->awaiting_room = false;
      if (connection->socket.is_open()) Flush(connection);
    });
  } else if (connection->closing) {
    connection->socket.shutdown(tcp::socket::shutdown_send, error);
    if (connection->peer_closed) Drop(connection);
  }
}

void TcpListener::Drop(const Handle& connection, std::string_view why) {
  if (!why.empty())
    throttle_.Warning("closed the connection from ", connection->peer.name, ": ", why);
  EndInput(*connection);
  error_code ignored;
  connection->socket.close(ignored);
  connection->linger.cancel();
  connections_.erase(connection->peer.id);
}

}  // namespace shardwire::link
