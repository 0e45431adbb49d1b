#include "notify/letter.h"

#include "os/secret.h"

namespace shardwire::notify {
namespace {

std::string Whose(const Account& account) {
  return Cat("the account \"", WithoutLinks(OnOneLine(account.acct)), "\" on the shard ",
             account.shard);
}

// Nobody reads what a bot is sent.
std::string AskStaff(const Destination& to) {
  return to.channel == Channel::kMail ? "reply to this mail" : "tell the shard's staff";
}

template <typename... Pieces>
std::string LetterId(const Account& account, const Pieces&... pieces) {
  return Cat(absl::Hex(StableHash(Cat(account.shard, "/", account.acct, " ", pieces...)),
                       absl::kZeroPad16));
}

}  // namespace

Letter WarningLetter(const Account& account, const Subscriber& subscriber,
                     const std::string& headline, std::vector<Warning> warnings,
                     std::int64_t more) {
  const Subscription& subscription = *subscriber.subscription;
  std::string contents;
  for (const Warning& warning : warnings)
    contents += Cat(warning.id, warning.news_at ? FormatInstant(*warning.news_at) : "");
  const std::int64_t others = std::ssize(warnings) + more - 1;
  return {.to = subscription.to,
          .id = LetterId(account, ToUnixMillis(subscription.since), contents),
          .subject =
              Cat(account.shard, ": ", headline, others > 0 ? Cat(" (and ", others, " more)") : ""),
          .opening = Cat("This is about ", Whose(account), "."),
          .warnings = std::move(warnings),
          .more = more,
          .closing = Cat("To stop these messages, type ", subscriber.command,
                         " off in the game, or ", AskStaff(subscription.to), ".")};
}

Letter CodeLetter(const Account& account, const Subscriber& subscriber, Instant now) {
  const Code& code = *subscriber.code;
  return {.to = code.to,
          .id = LetterId(account, "code", ToUnixMillis(code.expires_at), code.to.Fingerprint()),
          .subject = Cat(account.shard, ": Your code for warnings"),
          .opening = Cat("To get the warnings of ", Whose(account),
                         " here, type this in the game:\n\n", subscriber.command, " ", code.digits,
                         "\n\nThe code works for ", LengthInWords(code.expires_at - now),
                         " more. Give it to nobody, not even to staff."),
          .closing = Cat("If you did not ask for this, do nothing, and you will get no warnings. "
                         "To stop them later, type ",
                         subscriber.command, " off in the game, or ", AskStaff(code.to), ".")};
}

Letter FarewellLetter(const Account& account, const Subscriber& subscriber,
                      const Farewell& farewell) {
  return {
      .to = farewell.to,
      .id = LetterId(account, "last", ToUnixMillis(farewell.at), farewell.to.Fingerprint()),
      .subject = Cat(account.shard, ": You get no more warnings here"),
      .opening = Cat("The warnings of ", Whose(account), " no longer come here, because ",
                     farewell.was_replaced ? "somebody has chosen another address for them"
                                           : Cat("somebody has typed ", subscriber.command, " off"),
                     " in the game. If that was not you, change your password and tell the "
                     "staff."),
      .closing = Cat("This is the last message. To start them again, type ", subscriber.command,
                     " in the game. For help, ", AskStaff(farewell.to), ".")};
}

Letter SampleLetter(Destination to) {
  const std::string closing =
      Cat("A player stops such messages in the game, or can ", AskStaff(to), ".");
  return {.to = std::move(to),
          .id = LetterId({}, RandomNumber()),
          .subject = "A test from shardwire",
          .opening = "This is a test from shardwire. Players' warnings can come this way.",
          .closing = closing};
}

}  // namespace shardwire::notify
