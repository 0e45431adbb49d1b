// shardwire notify test, account show and account unsubscribe.
#include "cli/notify.h"

#include <iostream>

#include "base/status.h"
#include "cli/command.h"
#include "cli/remote.h"
#include "cli/settings_flags.h"
#include "http/query.h"
#include "os/clock.h"
#include "os/process.h"
#include "pipeline/ways.h"

namespace shardwire::cli {
namespace {

struct NotifyFlags {
  SettingsFlags settings;
  std::string way;
  std::string name;
  std::string shard;
};

absl::StatusOr<Outcome> TestWay(const NotifyFlags& flags) {
  SW_ASSIGN(const config::Settings settings, flags.settings.Load());
  SW_ASSIGN(
      const bool works,
      SendSample(settings, flags.way == "mail" ? notify::Channel::kMail : notify::Channel::kDiscord,
                 flags.name));
  return works ? Outcome::kFine : Outcome::kFindings;
}

std::string Whereto(const Fields& holder) {
  return Cat(holder.Text("way") == "mail" ? "by mail to " : "on Discord to ", holder.Text("to"));
}

void PrintSubscriber(const Fields& one) {
  const auto print = [](const std::string& line) { std::cout << Printable(line) << '\n'; };
  print(Cat(one.Text("acct"), " on ", one.Text("shard"), " is ",
            one.Has("way") ? Cat("subscribed ", Whereto(one), ", since ", one.Text("since"), ".")
                           : "not subscribed."));
  if (one.Has("ended")) print(Cat("  The player is told: ", one.Text("ended")));
  if (one.Has("way")) {
    print(one.Has("toldAt") ? Cat("  Last told at ", one.Text("toldAt"), ": ", one.Text("told"))
                            : "  No warning has been sent there yet.");
  }
  if (const Fields code = one.Object("code"); code.Has("failure")) {
    print(Cat("  No code could be sent ", Whereto(code), ": ", code.Text("failure"), "."));
  } else if (code) {
    print(Cat("  A code ", code.Bool("sent") == true ? "has gone " : "is waiting to go ",
              Whereto(code), ", and is good until ", code.Text("expiresAt"), "."));
  }
  if (one.Has("refusal")) print(Cat("  A message waits, because ", one.Text("refusal"), "."));
}

std::string QueryOf(const NotifyFlags& flags) {
  return Cat("?acct=", http::Escaped(flags.name), "&shard=", http::Escaped(flags.shard));
}

absl::Status ShowAccount(const NotifyFlags& flags, AskAdmin ask) {
  SW_ASSIGN(
      const Fields found,
      ask("GET", "/v1/subscriptions" + (flags.name.empty() ? "?refused=true" : QueryOf(flags))));
  if (found.Items("items").empty())
    std::cout << (flags.name.empty() ? "No player's message has been refused.\n"
                                     : "No account of that name is subscribed.\n");
  for (const simdjson::dom::element one : found.Items("items")) PrintSubscriber(Fields(one));
  return absl::OkStatus();
}

absl::Status UnsubscribeAccount(const NotifyFlags& flags, AskAdmin ask) {
  SW_ASSIGN(const Fields ended, ask("POST", "/v1/unsubscribe" + QueryOf(flags)));
  if (ended.Items("items").empty())
    return Failure("no subscription has that account or address; nothing was changed");
  for (const simdjson::dom::element element : ended.Items("items")) {
    const Fields one(element);
    std::cout << Printable(one.Text("acct")) << " on " << one.Text("shard")
              << " gets no more messages there, and the address is deleted.\n";
  }
  return absl::OkStatus();
}

Command SubscriptionCommand(std::string name, std::string summary, std::string name_help,
                            decltype(ShowAccount) body) {
  const auto flags = std::make_shared<NotifyFlags>();
  Command command{std::move(name),
                  std::move(summary),
                  {{"NAME", "", std::move(name_help), &flags->name, body != ShowAccount},
                   {"--shard", "NAME", "Only on this shard. Default: on all.", &flags->shard}}};
  flags->settings.AddTo(command, {"--data-dir", "--http", "--overlay"});
  command.run = [flags, body]() -> absl::StatusOr<Outcome> {
    SW_ASSIGN(config::Settings settings, flags->settings.Load());
    settings.kafka.brokers.clear();
    SW_TRY(Administer(settings, [&](AskAdmin ask) { return body(*flags, ask); }));
    return Outcome::kFine;
  };
  return command;
}

}  // namespace

absl::StatusOr<bool> SendSample(const config::Settings& settings, notify::Channel channel,
                                const std::string& to) {
  const bool by_mail = channel == notify::Channel::kMail;
  SW_ASSIGN(const pipeline::WayToPlayers way, pipeline::WayFor(channel, settings));
  if (!way) {
    return Invalid(by_mail ? "mail.url" : "discord.token",
                   " is not set; run `shardwire setup`, or name the settings with --config");
  }
  const std::optional<notify::Destination> destination = notify::Destination::From(channel, to);
  if (!to.empty() && !destination)
    return Invalid("\"", to, "\" is not ", by_mail ? "a mail address" : "a name on Discord");
  PrepareToServe();
  const owed::Receipt receipt =
      way->SendAndWait(destination ? SampleLetter(*destination) : notify::Letter(), Now());
  const bool works = receipt.verdict == owed::Receipt::Verdict::kDelivered;
  std::cout << NameOf(channel) << (works ? " works: " : " FAILED: ")
            << (works && !destination ? "the login is accepted" : receipt.why) << ".\n";
  if (works && destination) {
    std::cout << "Look for the test message at " << Printable(to)
              << (by_mail ? ", in the spam folder too" : "") << ".\n";
  }
  if (!works && !receipt.answer.empty())
    std::cout << "It said: " << ValidUtf8(OnOneLine(receipt.answer), kKiB) << '\n';
  if (!receipt.cure.empty()) std::cout << "Next: " << receipt.cure << ".\n";
  return works;
}

std::vector<Command> NotifyCommands() {
  const auto flags = std::make_shared<NotifyFlags>();
  Command test{
      .name = "notify test",
      .summary = "Send a sample by mail or on Discord, and explain a failure.",
      .flags = {{"WAY", "", "How it goes.", &flags->way, true, {"mail", "discord"}},
                {"TO", "", "A mail address, or a user name on Discord.", &flags->name, true}},
      .run = [flags] { return TestWay(*flags); }};
  flags->settings.AddTo(test, {"--http", "--data-dir"});
  return {test,
          SubscriptionCommand(
              "account show", "Show where an account's warnings go, and what it was last told.",
              "The account, in any case. Default: all whose messages were refused.", ShowAccount),
          SubscriptionCommand("account unsubscribe", "End a subscription, and delete its address.",
                              "The account, or the mail address that has asked you to stop.",
                              UnsubscribeAccount)};
}

}  // namespace shardwire::cli
