#include "cli/setup_questions.h"

#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "cli/shard_folder.h"
#include "config/toml_file.h"
#include "notify/destination.h"
#include "os/process.h"

namespace shardwire::cli {
namespace {

std::string AskSecret(const std::string& question) {
  ShowTyping(false);
  std::string secret = AskFor(question + " (typing is not shown)");
  ShowTyping(true);
  std::cout << '\n';
  return secret;
}

bool Agrees(const std::string& question) {
  return !LowerCase(AskFor(question + " Yes or no", "yes")).starts_with('n');
}

// Asks again until the answer is empty or fits.
std::string AskUntil(const std::string& question, bool (*fits)(std::string_view)) {
  for (;;) {
    std::string answer = AskFor(question);
    if (answer.empty() || fits(answer)) return answer;
    std::cout << "That does not look right. Try again, or press Enter to go on without it.\n";
  }
}

bool IsNumber(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

// `server` is a URL, HOST or HOST:PORT.
std::string MailUrl(const std::string& server) {
  if (absl::StrContains(server, "://")) return server;
  return Cat(server.ends_with(":465") ? "smtps://" : "smtp://", server);
}

}  // namespace

std::string AskFor(const std::string& question, const std::string& otherwise) {
  std::cout << Printable(Cat(question, otherwise.empty() ? "" : Cat(" [", otherwise, "]"))) << ": "
            << std::flush;
  std::string answer;
  std::getline(std::cin, answer);
  absl::StripAsciiWhitespace(&answer);
  return answer.empty() ? otherwise : answer;
}

std::string OnEveryAddress(const std::string& port) {
  return IsNumber(port) ? "0.0.0.0:" + port : port;
}

Choices MailOfShard(const std::string& folder) {
  const auto value = [&folder](const char* key) {
    return ConfigValue(folder, "Config/Email.cfg", key);
  };
  if (value("EmailServer").empty()) return {};
  const std::string port = value("EmailPort").empty() ? "25" : value("EmailPort");
  const bool has_login = !value("EmailUsername").empty();
  return {{"mail.url", MailUrl(Cat(value("EmailServer"), ":", port))},
          {"mail.from", value("FromAddress")},
          {"mail.user", value("EmailUsername")},
          {"mail.password", has_login ? value("EmailPassword") : ""}};
}

Choices AskAboutMail(const config::Settings& settings, const std::string& folder) {
  std::cout << "\nPlayers who are away can be warned by mail, from an ordinary mailbox.\n";
  if (!settings.mail.url.empty() && Agrees(Cat("Keep sending through ", settings.mail.url, "?")))
    return {};
  if (Choices own = MailOfShard(folder);
      !own.empty() && Agrees(Cat("Config/Email.cfg has ", own["mail.url"], " and the sender ",
                                 own["mail.from"], ". Use that?")))
    return own;
  const std::string from =
      AskUntil("The mailbox's address, or Enter for no mail", notify::IsMailbox);
  if (from.empty())
    return settings.mail.url.empty()
               ? Choices()
               : Choices{{"mail.url", ""}, {"mail.user", ""}, {"mail.password", ""}};
  // The password goes to this server, so it is only proposed.
  const std::string server = AskFor("Its outgoing (SMTP) server, as HOST or HOST:PORT",
                                    "smtp." + from.substr(from.find('@') + 1));
  const std::string user = AskFor("Its login", from);
  const std::string password = AskSecret("Its password, or its \"app password\"");
  return {{"mail.url", MailUrl(server)},
          {"mail.from", from},
          {"mail.user", password.empty() ? "" : user},
          {"mail.password", password}};
}

Choices AskAboutDiscord(const config::Settings& settings) {
  std::cout
      << "\nThey can also be warned on Discord, by a bot that you have invited to your server.\n";
  if (!settings.discord.token.empty() && Agrees("Keep the bot?")) return {};
  const std::string token = AskSecret("The bot's token, or Enter for no bot");
  const std::string server =
      token.empty() ? "" : AskUntil("The id of your Discord server, a long number", IsNumber);
  if (!server.empty()) return {{"discord.token", token}, {"discord.server", server}};
  return settings.discord.token.empty() ? Choices() : Choices{{"discord.token", ""}};
}

Choices AskAboutMarket(const config::Settings& settings) {
  if (settings.http_public_listen || !settings.market) return {};
  std::cout
      << "\nAnyone can search your shard's vendors on the web, if you open a port for that.\n";
  const std::string port =
      AskUntil("A port, such as 7781, or Enter for none",
               [](std::string_view text) { return config::ParseInteger(text, 1, 65'535).ok(); });
  return port.empty() ? Choices() : Choices{{"http.public_listen", OnEveryAddress(port)}};
}

}  // namespace shardwire::cli
