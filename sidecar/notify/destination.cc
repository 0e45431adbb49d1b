#include "notify/destination.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "re2/re2.h"

namespace shardwire::notify {

// Without % and !, with which old servers relay to another address.
bool IsMailbox(std::string_view text) {
  static const RE2 kMailbox(
      R"([\w#$&'*+/=?^`{|}~-]+(\.[\w#$&'*+/=?^`{|}~-]+)*@[[:alnum:]][[:alnum:]-]*(\.[[:alnum:]][[:alnum:]-]*)*)");
  return text.size() <= 254 && text.find('@') <= 64 && text.find("=?") == std::string_view::npos &&
         RE2::FullMatch({text.data(), text.size()}, kMailbox);
}

std::optional<Destination> Destination::From(Channel channel, std::string_view typed) {
  absl::string_view name = absl::StripAsciiWhitespace(Absl(typed));
  if (channel == Channel::kMail) {
    if (absl::ConsumePrefix(&name, "<")) absl::ConsumeSuffix(&name, ">");
    // With no dot, it would be a user of the mail server's own machine.
    if (!IsMailbox(Std(name)) || name.rfind('.') == absl::string_view::npos ||
        name.rfind('.') < name.find('@'))
      return std::nullopt;
  } else {
    constexpr std::size_t kMaxNameBytes = 128;  // 32 characters.
    absl::ConsumePrefix(&name, "@");
    if (name.empty() || name.size() > kMaxNameBytes || HasUnprintable(Std(name)))
      return std::nullopt;
  }
  return Destination{channel, std::string(name)};
}

std::string Destination::Masked() const {
  const bool is_long = name.size() > 1 && name[1] != '@';
  const std::string start = is_long && absl::ascii_isgraph(name[0]) ? name.substr(0, 1) : "";
  return Cat(start, "…", channel == Channel::kMail ? name.substr(name.find('@')) : "");
}

std::uint64_t Destination::Fingerprint() const {
  std::string plain = LowerCase(name);
  if (channel == Channel::kMail) {
    plain = Cat(absl::StrReplaceAll(plain.substr(0, plain.find_first_of("+@")), {{".", ""}}),
                plain.substr(plain.find('@')));
  }
  return StableHash(Cat(NameOf(channel), " ", plain));
}

bool Destination::IsSameAs(const Destination& other) const {
  return channel == other.channel &&
         (id.empty() || other.id.empty() ? LowerCase(name) == LowerCase(other.name)
                                         : id == other.id);
}

}  // namespace shardwire::notify
