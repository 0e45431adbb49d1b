#include "http/rate_limit.h"

#include <algorithm>

namespace shardwire::http {
namespace {

constexpr std::size_t kMaxClients = 20'000;

}  // namespace

Millis RateLimit::Take(const std::string& client, Millis uptime, std::int64_t turns) {
  return clients_.With([&](Clients& clients) {
    // Those who have used the fewest turns are forgotten first.
    for (Millis owed{}; clients.size() >= kMaxClients; owed += interval_) {
      absl::erase_if(clients, [&](const auto& one) { return one.second <= uptime + owed; });
    }
    Millis& full_at = clients[client];
    full_at = std::max(full_at, uptime);
    const Millis wait = full_at - uptime - (burst_ - 1) * interval_;
    if (wait > Millis(0)) return wait;
    full_at += turns * interval_;
    return Millis(0);
  });
}

void RateLimit::GiveBack(const std::string& client, std::int64_t turns) {
  clients_.With([&](Clients& clients) { clients[client] -= turns * interval_; });
}

}  // namespace shardwire::http
