#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "base/instant.h"
#include "base/shared.h"

namespace shardwire::http {

// Each client has `burst` turns, and gets one back in each `interval`. Any thread may use it.
class RateLimit {
 public:
  RateLimit(int burst, Millis interval) : burst_(burst), interval_(interval) {}

  // Takes turns and gives zero, or gives the time until the client has one. One that has fewer than
  // it takes owes the rest.
  Millis Take(const std::string& client, Millis uptime, std::int64_t turns = 1);
  void GiveBack(const std::string& client, std::int64_t turns = 1);

 private:
  // When each client will have all its turns again.
  using Clients = absl::flat_hash_map<std::string, Millis>;

  const int burst_;
  const Millis interval_;
  Shared<Clients> clients_;
};

}  // namespace shardwire::http
