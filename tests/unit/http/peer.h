#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "http/server.h"

namespace shardwire::http {

// A bare TCP client, so that tests see the very bytes.
class Peer {
 public:
  Peer() {
    const timeval patience{.tv_sec = 5};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  }
  explicit Peer(const Server& server) : Peer() { Connect(server); }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() { close(socket_); }

  void Connect(const Server& server) const {
    const sockaddr_in address{AF_INET, htons(server.address().port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  void Write(std::string_view bytes) const {
    EXPECT_EQ(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }
  std::string ReadSome() const {
    std::string chunk(64 * kKiB, '\0');
    const ssize_t size = recv(socket_, chunk.data(), chunk.size(), 0);
    EXPECT_FALSE(size < 0 && errno == EAGAIN) << "the server neither wrote nor closed";
    chunk.resize(size < 0 ? 0 : size);
    return chunk;
  }
  std::string ReadToClose() const {
    std::string all;
    for (std::string chunk = ReadSome(); !chunk.empty(); chunk = ReadSome()) all += chunk;
    return all;
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

}  // namespace shardwire::http
