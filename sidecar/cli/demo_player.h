// The demo's player, who reads a greeting, subscribes, and gets a mail. All is printed, and no
// server is asked.
#pragma once

#include "base/shared.h"
#include "pipeline/ways.h"
#include "simulate/link_client.h"

namespace shardwire::cli {

class DemoPlayer {
 public:
  // Stands in for the mail server. The player must outlive it.
  pipeline::WayToPlayers Mailbox();
  // On the shard's thread.
  void Step(simulate::LinkClient& link, Instant shard_time);

 private:
  enum class Stage { kEntering, kAwaitsGreeting, kAwaitsCode, kAwaitsMail, kDone };
  class Inbox;

  void Type(simulate::LinkClient& link, const std::vector<std::string>& words);

  Stage stage_ = Stage::kEntering;
  std::size_t player_ = 0;
  std::string story_;
  Shared<std::vector<notify::Letter>> letters_;
};

}  // namespace shardwire::cli
