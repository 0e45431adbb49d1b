#include "http/client_name.h"

#include <algorithm>
#include <utility>
#include <vector>

// Boost 1.74 uses <utility> without including it.
#include <boost/asio/ip/address.hpp>

#include "absl/strings/str_split.h"

namespace shardwire::http {
namespace {

namespace ip = boost::asio::ip;

ip::address Unmapped(const ip::address& address) {
  const bool mapped = address.is_v6() && address.to_v6().is_v4_mapped();
  return mapped ? ip::make_address_v4(ip::v4_mapped, address.to_v6()) : address;
}

bool IsNear(const ip::address& address) {
  if (address.is_loopback()) return true;
  if (address.is_v6()) return (address.to_v6().to_bytes()[0] & 0xFE) == 0xFC;
  const auto bytes = address.to_v4().to_bytes();
  return bytes[0] == 10 || (bytes[0] == 172 && bytes[1] / 16 == 1) ||
         (bytes[0] == 192 && bytes[1] == 168) || (bytes[0] == 100 && bytes[1] / 64 == 1);
}

}  // namespace

std::string ClientOf(const std::string& peer, const std::string& forwarded_for) {
  boost::system::error_code error;
  ip::address client = Unmapped(ip::make_address(peer, error));
  // Each proxy adds its own client at the end. What stands before that, anybody can have written.
  std::vector<std::string> hops =
      absl::StrSplit(forwarded_for, absl::ByAnyChar(", "), absl::SkipEmpty());
  for (; !hops.empty() && IsNear(client); hops.pop_back()) {
    std::string& hop = hops.back();
    // IIS adds the port.
    if (hop.starts_with('[')) hop = hop.substr(1, hop.find(']') - 1);
    if (std::ranges::count(hop, ':') == 1) hop.resize(hop.find(':'));
    const ip::address next = Unmapped(ip::make_address(hop, error));
    if (error) break;
    client = next;
  }
  if (client.is_v4()) return client.to_string();
  // One household has a whole IPv6 network.
  auto network = client.to_v6().to_bytes();
  std::fill(network.begin() + 8, network.end(), 0);
  return ip::address_v6(network).to_string();
}

}  // namespace shardwire::http
