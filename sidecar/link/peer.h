// What the transports and the code above them know of one another.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "link/framer.h"

namespace shardwire::link {

using PeerId = std::uint64_t;

struct Peer {
  PeerId id = 0;
  std::string name;  // For the log.
  // A ZeroMQ peer cannot be hung up on, so after a refusal it may send another hello.
  bool can_hang_up = true;
};

class Receiver {
 public:
  virtual ~Receiver() = default;
  virtual void OnLine(const Peer& peer, const Line& line) = 0;
  // No more lines will come. The peer may still be reading, and waits for a reply that closes it.
  virtual void OnEnd(const Peer& peer) = 0;
  // Whether to go on reading before the next commit.
  virtual bool HasRoom() const = 0;
  // Whether so many of its lines wait that no more should be read.
  virtual bool IsFullOf(PeerId /*peer*/) const { return false; }
};

struct Reply {
  PeerId peer = 0;
  std::string json;  // May be empty.
  bool close = false;
};

}  // namespace shardwire::link
