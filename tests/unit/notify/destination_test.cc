// What a player may type as an address, and how it is shown and counted.
#include "notify/destination.h"

#include <gmock/gmock.h>

namespace shardwire::notify {
namespace {

Destination Mailbox(std::string_view typed) {
  return Destination::From(Channel::kMail, typed).value();
}

TEST(Destination, AMailboxIsOneAddressThatIsSafeInAHeader) {
  EXPECT_EQ(Mailbox(" <o'neil+uo@mail.example.org> ").name, "o'neil+uo@mail.example.org");
  for (const char* typed :
       {"", "<", "@", "aldric", "@example.org", "a@", "a.b@localhost", "a..b@example.org",
        "a b@example.org", "a@example.org,b@example.org", "a@example.org\r\nBcc: b@example.org",
        "a@example.org>x", "a%b.org@example.org", "\xFF@example.org"})
    EXPECT_FALSE(Destination::From(Channel::kMail, typed)) << typed;
}

TEST(Destination, ALocalPartHasAtMost64BytesAsInRfc5321) {
  EXPECT_TRUE(Destination::From(Channel::kMail, std::string(64, 'a') + "@example.org"));
  EXPECT_FALSE(Destination::From(Channel::kMail, std::string(65, 'a') + "@example.org"));
}

TEST(Destination, ANameOnDiscordIsOneLine) {
  EXPECT_EQ(Destination::From(Channel::kDiscord, "@Sir Rób").value().name, "Sir Rób");
  for (const char* typed : {"", "@", "a\nb"})
    EXPECT_FALSE(Destination::From(Channel::kDiscord, typed)) << typed;
}

TEST(Destination, TheMaskShowsNoWholeNameAndNoHalfCharacter) {
  EXPECT_EQ(Mailbox("aldric@example.org").Masked(), "a…@example.org");
  EXPECT_EQ(Mailbox("a@example.org").Masked(), "…@example.org");
  EXPECT_EQ(Destination::From(Channel::kDiscord, "Þórr").value().Masked(), "…");
}

TEST(Destination, SpellingsOfOneInboxShareItsCodesForTheDay) {
  const std::uint64_t inbox = Mailbox("aldric@example.org").Fingerprint();
  EXPECT_EQ(Mailbox("Al.Dric+2@EXAMPLE.org").Fingerprint(), inbox);
  EXPECT_NE(Mailbox("aldric@example.com").Fingerprint(), inbox);
}

TEST(Destination, AMemberIsKnownByIdAndNotByName) {
  const Destination tom{Channel::kDiscord, "tom", "3"};
  EXPECT_TRUE(tom.IsSameAs({Channel::kDiscord, "thomas", "3"}));
  EXPECT_FALSE(tom.IsSameAs({Channel::kDiscord, "tom", "4"}));
}

}  // namespace
}  // namespace shardwire::notify
