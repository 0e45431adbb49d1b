#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>
// Boost 1.74 needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include "absl/status/status.h"
#include "base/address.h"
#include "base/log.h"
#include "link/peer.h"

namespace shardwire::link {

// The link over TCP. All connections read through one buffer, so an idle one costs almost nothing.
class TcpListener {
 public:
  TcpListener(boost::asio::io_context& io, Receiver& receiver, PeerId& last_id);
  ~TcpListener();

  absl::Status Listen(const Address& address);
  Address address() const;
  // Returns whether the peer is one of this listener's.
  bool Send(const Reply& reply);
  // Reads on from those whose lines no longer wait.
  void Unpause();

 private:
  struct Connection;
  using Handle = std::shared_ptr<Connection>;

  void Accept();
  void Adopt(boost::asio::ip::tcp::socket socket);
  void AwaitInput(const Handle& connection);
  void Read(const Handle& connection);
  void Feed(const Handle& connection, std::string_view bytes);
  void EndInput(Connection& connection);
  void Flush(const Handle& connection);
  void Drop(const Handle& connection, std::string_view why = {});

  Receiver& receiver_;
  PeerId& last_id_;
  boost::asio::ip::tcp::acceptor acceptor_;
  boost::asio::steady_timer accept_pause_;
  std::map<PeerId, Handle> connections_;  // Oldest first.
  std::vector<Handle> paused_;
  std::string buffer_;
  std::size_t held_bytes_ = 0;
  std::uint64_t heard_ = 0;
  log::Throttle throttle_;
};

}  // namespace shardwire::link
