// shardwire setup: takes a shard from nothing to ready. Run again, it changes only what it is told.
#include <filesystem>
#include <iostream>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/limits.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/notify.h"
#include "cli/settings_flags.h"
#include "cli/setup_questions.h"
#include "cli/shard_folder.h"
#include "config/secret_value.h"
#include "config/settings_text.h"
#include "link/server.h"
#include "os/file.h"
#include "os/installation.h"
#include "os/process.h"
#include "outputs/mail/message.h"
#include "outputs/market/words.h"
#include "pipeline/ways.h"

namespace shardwire::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kEmitterConfig = "Config/Shardwire.cfg";

struct SetupFlags {
  SettingsFlags settings;
  std::string folder;
  std::string shard;
  std::vector<std::string> link_url;  // The last one counts, and may be empty.
  std::map<notify::Channel, std::string> test_to;
  bool force = false;
  bool yes = false;
  bool email_cfg = false;

  bool may_ask() const { return !yes && InputIsTerminal(); }
};

absl::StatusOr<std::string> ChooseName(const SetupFlags& flags) {
  constexpr const char* kRule = "1 to 64 letters, digits, _ and -";
  if (!flags.shard.empty()) {
    if (IsShardName(flags.shard)) return flags.shard;
    return Invalid("--shard takes ", kRule);
  }
  // A new name would make a new shard of it, for the sidecar and for every website.
  std::string name = ConfigValue(flags.folder, kEmitterConfig, "Shard");
  if (IsShardName(name)) return name;
  name = absl::StrJoin(market::FoldedWords(ConfigValue(flags.folder, "Config/Server.cfg", "Name")),
                       "-");
  if (name == "my-shard") name.clear();  // ServUO comes with that name.
  while (!IsShardName(name)) {
    if (!flags.may_ask() || !std::cin)
      return Invalid("Config/Server.cfg gives the shard no name of its own; pass --shard NAME");
    name = AskFor(Cat("What is this shard called (", kRule, ")?"));
  }
  return name;
}

// An earlier `run` in this folder may have left a journal, which must not be left behind.
std::string FirstDataFolder(const std::string& file) {
  std::error_code error;
  if (fs::is_directory("shardwire-data", error)) return "shardwire-data";
  const UserPaths user = FindUserPaths();
  return (file == user.settings ? user.data_dir : fs::path(file).parent_path() / "shardwire-data")
      .string();
}

bool Touches(const Choices& choices, std::string_view table) {
  return std::ranges::any_of(choices,
                             [table](const auto& one) { return one.first.starts_with(table); });
}

absl::StatusOr<config::Settings> LoadWith(const std::string& file, const Choices& choices) {
  std::vector<std::string> assignments;
  for (const auto& [key, value] : choices) assignments.push_back(Cat(key, "=\"", value, "\""));
  std::error_code error;
  return config::LoadSettings(fs::exists(file, error) ? file : "", assignments);
}

// What the flags have said is not asked again.
absl::StatusOr<Choices> Choose(const SetupFlags& flags, const std::string& file) {
  Choices choices;
  for (const std::string& assignment : flags.settings.Assignments()) {
    SW_ASSIGN(const auto parts, config::SplitAssignment(assignment));
    choices[parts.first] = parts.second;
  }
  if (const auto market = choices.find("http.public_listen"); market != choices.end())
    market->second = OnEveryAddress(market->second);
  SW_ASSIGN(const config::Settings settings, LoadWith(file, choices));
  Choices of_shard = MailOfShard(flags.folder);
  if (flags.email_cfg) {
    if (of_shard.empty()) return Invalid("Config/Email.cfg names no mail server");
    choices.merge(of_shard);
  }
  if (flags.may_ask()) {
    if (!Touches(choices, "mail.")) choices.merge(AskAboutMail(settings, flags.folder));
    if (!Touches(choices, "discord.")) choices.merge(AskAboutDiscord(settings));
    choices.merge(AskAboutMarket(settings));
  } else if (!of_shard.empty() && settings.mail.url.empty() && !choices.contains("mail.url")) {
    std::cout << "Config/Email.cfg has the mail server " << Printable(of_shard["mail.url"])
              << ". To warn players through it, run this again with --email-cfg.\n";
  }
  if (std::error_code error; !fs::exists(file, error))
    choices.try_emplace("data_dir", FirstDataFolder(file));
  return choices;
}

absl::StatusOr<std::optional<std::string>> ChooseLinkUrl(const SetupFlags& flags) {
  std::optional<std::string> url;
  if (!flags.link_url.empty()) {
    url = flags.link_url.back();
  } else if (flags.may_ask() && ConfigValue(flags.folder, kEmitterConfig, "LinkUrl").empty()) {
    std::cout << "\nIf you have a website that uses shardwire, players can link their accounts.\n";
    url = AskFor("The page where they enter a link code, or Enter for none");
    std::cout << '\n';
  }
  if (url && HasUnprintable(*url)) return Invalid("--link-url takes the address of a page");
  return url;
}

// In the data folder, since the sidecar's own user can read that, and nobody else.
absl::Status MoveSecretsToFiles(const std::string& data_dir, Choices& choices) {
  for (const char* key : {"mail.password", "discord.token"}) {
    const auto secret = choices.find(key);
    if (secret == choices.end()) continue;
    std::error_code error;
    const std::string path = fs::absolute(fs::path(data_dir) / key, error).string();
    if (secret->second.empty()) fs::remove(path, error);
    if (secret->second.empty() || config::IsSecretReference(secret->second)) continue;
    SW_TRY(MakePrivateFolder(data_dir));
    SW_TRY(WritePrivateFile(path + ".part", secret->second + "\n"));
    SW_TRY(PutInPlace(path + ".part", path));
    std::cout << "Wrote " << Printable(path) << ", which only its owner can read.\n";
    secret->second = Cat("${file:", path, "}");
  }
  return absl::OkStatus();
}

// The file is written only if the result loads.
absl::StatusOr<config::Settings> WriteSettings(const std::string& file, Choices choices) {
  std::error_code error;
  const bool is_new = !fs::exists(file, error);
  SW_ASSIGN(config::Settings wanted, LoadWith(file, choices));
  SW_TRY(link::TokenFor(wanted.link.listen, "").status());
  if (wanted.link.listen.port == 0 || wanted.link.listen.port == wanted.http_listen.port)
    return Invalid("the shard needs a fixed port of its own to dial; give --listen another");
  if (const int port = wanted.http_public_listen.value_or(Address()).port;
      port != 0 && (port == wanted.link.listen.port || port == wanted.http_listen.port))
    return Invalid("the market needs a port of its own; give --market another");
  for (const notify::Channel channel : notify::kChannels) {
    if (Touches(choices, NameOf(channel))) SW_TRY(pipeline::WayFor(channel, wanted).status());
  }
  if (choices.empty()) {
    std::cout << "Kept " << Printable(file) << ".\n";
    return wanted;
  }
  SW_ASSIGN(std::string text, is_new ? config::SettingsTemplate() : ReadTextFile(file));
  SW_TRY(MoveSecretsToFiles(wanted.data_dir, choices));
  for (auto& [key, value] : choices) {
    if ((key == "data_dir" || key == "overlay") && !value.empty())
      value = fs::absolute(value, error).string();
    text = config::WithSetting(text, key, value);
  }
  const std::string draft = file + ".part";
  SW_TRY(MakePrivateFolder(fs::path(file).parent_path().string()));
  SW_TRY(WritePrivateFile(draft, text));
  const absl::Cleanup tidy = [&] { fs::remove(draft, error); };
  auto written = config::LoadSettings(draft, {});
  if (!written.ok())
    return Invalid(file, " is laid out in a way that setup cannot change; edit it by hand");
  if (!is_new) fs::permissions(draft, fs::status(file, error).permissions(), error);
  SW_TRY(PutInPlace(draft, file));
  std::cout << "Wrote " << Printable(file) << ".\n";
  return written;
}

std::string Reachable(const std::string& host) {
  return host == "0.0.0.0" || host == "::" ? "127.0.0.1" : host;
}

void MentionMissingWords(const std::string& folder) {
  const fs::path data = fs::path(folder) / "Data";
  const std::string client = ConfigValue(folder, "Config/DataPath.cfg", "CustomPath");
  for (const fs::path& place : {data, client.empty() ? data : fs::path(folder) / client}) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(place, error)) {
      if (LowerCase(entry.path().filename().string()) == "cliloc.enu" &&
          entry.file_size(error) > kKiB && !error)
        return;
    }
  }
  std::cout << "Cliloc.enu is missing or nearly empty. Without it, the market has only class "
               "names, and every "
               "power scroll is just \"Power Scroll\". Copy it from the game's client to "
            << Printable(data.string())
            << ". Once the shard runs, `shardwire status` says if it cannot read one.\n";
}

void SayWhatIsNext(const std::string& file, const config::Settings& settings) {
  const bool packaged = file == PackageSettings();
  const std::string config = packaged || file == FindUserPaths().settings
                                 ? ""
                                 : Cat(" --config \"", Printable(file), "\"");
  const Address page{Reachable(settings.http_listen.host), settings.http_listen.port};
  std::cout << "\nNext:\n  1. Start the sidecar, or restart it if it runs: "
            << (packaged ? "sudo systemctl enable shardwire && sudo systemctl restart shardwire"
                         : "shardwire run" + config)
            << "\n  2. Restart the shard. If it does not compile its scripts as it starts, build "
               "them first.\n  3. Watch its events in another terminal: "
            << (packaged ? "sudo -u shardwire " : "") << "shardwire tail --from-start" << config
            << "\nThe status page is at http://" << page.ToString() << "/. Its token will be in "
            << Printable((fs::path(settings.data_dir) / "read.token").string()) << ".\n";
  if (settings.http_public_listen) {
    std::cout << "The market is at http://YOUR-HOST:" << settings.http_public_listen->port
              << "/market, once your firewall lets that port in.\n";
  }
  std::cout << "Players read their warnings as they enter the world"
            << (settings.mail.url.empty() && settings.discord.token.empty()
                    ? ". To warn those who are away, run this again, and give it a mailbox or a "
                      "Discord bot.\n"
                    : ", and type [notify to get them while they are away.\n");
}

// An address that the operator has put in Shardwire.cfg may lead through a tunnel, so it stays.
std::map<std::string, std::string> WhereToDial(const std::string& folder, const Address& listen,
                                               bool is_given) {
  const std::string host = ConfigValue(folder, kEmitterConfig, "Host");
  const std::string port = ConfigValue(folder, kEmitterConfig, "Port");
  const bool is_default = (host.empty() || host == "127.0.0.1") && (port.empty() || port == "7788");
  if (!is_given && !is_default) return {};
  std::map<std::string, std::string> values = {{"Port", Cat(listen.port)}};
  // A sidecar that listens on every address may be reached by the one that the shard has now.
  if (Reachable(listen.host) == listen.host) values["Host"] = listen.host;
  return values;
}

// A way that this run has set gets a message. At a terminal, any other gets a check of its login.
absl::StatusOr<Outcome> SendTests(const SetupFlags& flags, const config::Settings& settings,
                                  const Choices& choices) {
  Outcome outcome = Outcome::kFine;
  for (auto [channel, to] : flags.test_to) {
    const bool by_mail = channel == notify::Channel::kMail;
    const bool is_on = !(by_mail ? settings.mail.url : settings.discord.token).empty();
    const bool is_new = Touches(choices, NameOf(channel));
    if (to.empty() && !(is_on && (is_new || flags.may_ask()))) continue;
    std::cout << '\n';
    if (to.empty() && is_new) {
      if (by_mail) to = mail::Sender::Of(settings.mail).value_or(mail::Sender()).mailbox;
      if (flags.may_ask())
        to = AskFor(by_mail ? "Send a test mail to" : "Your user name on Discord, for a test", to);
    }
    SW_ASSIGN(const bool works, SendSample(settings, channel, to));
    if (works) continue;
    std::cout << "All else is set up. Run setup again to correct this.\n";
    outcome = Outcome::kFindings;
  }
  return outcome;
}

absl::StatusOr<Outcome> Setup(const SetupFlags& flags) {
  std::error_code error;
  std::string file = flags.settings.file();
  if (file.empty() && !fs::exists(FindUserPaths().settings, error)) file = PackageSettings();
  if (file.empty()) file = FindUserPaths().settings.string();
  if (file.empty()) return Invalid("this user has no home folder; pass --config FILE");
  file = fs::absolute(file, error).string();

  SW_TRY(CheckServer(flags.folder, flags.force));
  SW_ASSIGN(const std::string name, ChooseName(flags));
  SW_ASSIGN(const Choices choices, Choose(flags, file));
  SW_ASSIGN(const std::optional<std::string> link_url, ChooseLinkUrl(flags));
  SW_ASSIGN(const config::Settings settings, WriteSettings(file, choices));

  std::map<std::string, std::string> emitter =
      WhereToDial(flags.folder, settings.link.listen, choices.contains("link.listen"));
  emitter["Shard"] = name;
  if (link_url) emitter["LinkUrl"] = *link_url;
  SW_ASSIGN(const std::string token, link::TokenFor(settings.link.listen, ""));
  if (!token.empty()) emitter["Token"] = token;
  SW_TRY(InstallEmitter(flags.folder, emitter));
  const std::string port = ConfigValue(flags.folder, kEmitterConfig, "Port");
  std::cout << "The shard is called " << name << " in events, and dials "
            << Printable(Cat(ConfigValue(flags.folder, kEmitterConfig, "Host"), ":", port))
            << ".\n";
  if (port != Cat(settings.link.listen.port)) {
    std::cout
        << "The sidecar listens on " << settings.link.listen.ToString()
        << ". If the shard should dial that, run this again with --listen and that address.\n";
  }
  MentionMissingWords(flags.folder);
  SayWhatIsNext(file, settings);
  return SendTests(flags, settings, choices);
}

}  // namespace

Command SetupCommand() {
  const auto flags = std::make_shared<SetupFlags>();
  Command command{
      .name = "setup",
      .summary = "Install the emitter in a shard, and set up mail, Discord and the rest.",
      .flags = {{"SHARD_DIR", "", "The folder that holds ServUO.exe, Scripts and Config.",
                 &flags->folder, true},
                {"--shard", "NAME", "The shard's name in events. Default: from the shard's config.",
                 &flags->shard},
                {"--force", "", "Install the emitter even where it does not seem to fit.",
                 &flags->force},
                {"--yes", "", "Ask nothing.", &flags->yes},
                {"--email-cfg", "", "Use the mail server of the shard's Config/Email.cfg.",
                 &flags->email_cfg},
                {"--link-url", "URL", "The page of your website where players enter a link code.",
                 &flags->link_url},
                {"--test-mail", "ADDRESS", "Where the test mail goes. Default: to the sender.",
                 &flags->test_to[notify::Channel::kMail]},
                {"--test-discord", "NAME", "Who gets a test message on Discord.",
                 &flags->test_to[notify::Channel::kDiscord]}},
      .run = [flags] { return Setup(*flags); }};
  flags->settings.AddTo(command, {"--data-dir", "--listen", "--http", "--brokers", "--mail-url",
                                  "--mail-from", "--mail-user", "--mail-password",
                                  "--discord-token", "--discord-server", "--market"});
  return command;
}

}  // namespace shardwire::cli
