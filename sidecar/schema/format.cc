#include "schema/format.h"

#include <arpa/inet.h>

#include <array>

#include "base/instant.h"

namespace shardwire::schema {
namespace {

template <int kFamily>
bool IsAddress(std::string_view text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.find('\0') != std::string_view::npos) return false;
  text.copy(terminated.data(), text.size());
  in6_addr address{};
  return inet_pton(kFamily, terminated.data(), &address) == 1;
}

constexpr std::array<Format, 3> kFormats = {{
    {"date-time", [](std::string_view text) { return ParseInstant(text).ok(); },
     [](std::string_view text) { return std::string(ParseInstant(text).status().message()); }},
    {"ipv4", IsAddress<AF_INET>,
     [](std::string_view) { return std::string("is not an IPv4 address"); }},
    {"ipv6", IsAddress<AF_INET6>,
     [](std::string_view) { return std::string("is not an IPv6 address"); }},
}};

}  // namespace

const Format* FindFormat(std::string_view name) {
  for (const Format& format : kFormats) {
    if (format.name == name) return &format;
  }
  return nullptr;
}

}  // namespace shardwire::schema
