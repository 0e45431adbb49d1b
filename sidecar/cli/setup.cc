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
#include "cli/settings_flags.h"
#include "cli/shard_folder.h"
#include "config/settings_text.h"
#include "link/server.h"
#include "os/file.h"
#include "os/installation.h"
#include "os/process.h"
#include "outputs/market/words.h"

namespace shardwire::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kEmitterConfig = "Config/Shardwire.cfg";

struct SetupFlags {
  SettingsFlags settings;
  std::string folder;
  std::string shard;
  bool force = false;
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
    if (InputIsTerminal())
      std::cout << "What is this shard called (" << kRule << ")? " << std::flush;
    if (!InputIsTerminal() || !std::getline(std::cin, name))
      return Invalid("Config/Server.cfg gives the shard no name of its own; pass --shard NAME");
    absl::StripAsciiWhitespace(&name);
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

// The file is written only if the result loads.
absl::StatusOr<config::Settings> WriteSettings(const std::string& file,
                                               std::vector<std::string> assignments) {
  std::error_code error;
  const bool is_new = !fs::exists(file, error);
  SW_ASSIGN(config::Settings wanted, config::LoadSettings(is_new ? "" : file, assignments));
  SW_TRY(link::TokenFor(wanted.link.listen, "").status());
  if (wanted.link.listen.port == 0 || wanted.link.listen.port == wanted.http_listen.port)
    return Invalid("the shard needs a fixed port of its own to dial; give --listen another");
  if (is_new) assignments.insert(assignments.begin(), "data_dir=" + FirstDataFolder(file));
  if (assignments.empty()) {
    std::cout << "Kept " << Printable(file) << ".\n";
    return wanted;
  }
  SW_ASSIGN(std::string text, is_new ? config::SettingsTemplate() : ReadTextFile(file));
  for (const std::string& assignment : assignments) {
    auto [key, value] = config::SplitAssignment(assignment).value();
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
  const std::vector<std::string> assignments = flags.settings.Assignments();
  SW_ASSIGN(const config::Settings settings, WriteSettings(file, assignments));

  std::map<std::string, std::string> emitter = {{"Shard", name},
                                                {"Port", Cat(settings.link.listen.port)}};
  // A sidecar that listens on every address may be reached by the one that the shard has now.
  const std::string& host = settings.link.listen.host;
  if (Reachable(host) == host) emitter["Host"] = host;
  SW_ASSIGN(const std::string token, link::TokenFor(settings.link.listen, ""));
  if (!token.empty()) emitter["Token"] = token;
  SW_TRY(InstallEmitter(flags.folder));
  SW_TRY(ConfigureEmitter(flags.folder, emitter));
  std::cout << "The shard is called " << name << " in events, and dials "
            << Printable(ConfigValue(flags.folder, kEmitterConfig, "Host")) << ":"
            << emitter["Port"] << ".\n";
  MentionMissingWords(flags.folder);
  SayWhatIsNext(file, settings);
  return Outcome::kFine;
}

}  // namespace

Command SetupCommand() {
  const auto flags = std::make_shared<SetupFlags>();
  Command command{
      .name = "setup",
      .summary = "Install the emitter in a shard, and write the settings.",
      .flags = {{"SHARD_DIR", "", "The folder that holds ServUO.exe, Scripts and Config.",
                 &flags->folder, true},
                {"--shard", "NAME", "The shard's name in events. Default: from the shard's config.",
                 &flags->shard},
                {"--force", "", "Install the emitter even where it does not seem to fit.",
                 &flags->force}},
      .run = [flags] { return Setup(*flags); }};
  flags->settings.AddTo(command, {"--data-dir", "--listen", "--http", "--brokers"});
  return command;
}

}  // namespace shardwire::cli
