// Where a player is reached. Only its masked form may be shown, logged or served.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace shardwire::notify {

// Stored by number.
enum class Channel { kMail, kDiscord };
inline constexpr std::array kChannels = {Channel::kMail, Channel::kDiscord};

// As players type it, and as its output is called.
constexpr const char* NameOf(Channel channel) {
  return channel == Channel::kMail ? "mail" : "discord";
}

struct Destination {
  // Absent where `typed` cannot be a mailbox, or a name on Discord.
  static std::optional<Destination> From(Channel channel, std::string_view typed);

  // "a…@example.org".
  std::string Masked() const;
  // The same for all spellings that may reach one inbox.
  std::uint64_t Fingerprint() const;
  bool IsSameAs(const Destination& other) const;

  Channel channel = Channel::kMail;
  std::string name;
  std::string id;  // A name on Discord can pass to somebody else, and this cannot.

  static void Members(auto& self, auto& archive) {
    archive(1, self.channel)(2, self.name)(3, self.id);
  }
};

// One that is safe in a header and in an SMTP command as it is.
bool IsMailbox(std::string_view text);

}  // namespace shardwire::notify
