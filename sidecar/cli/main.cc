#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>
#include <map>

#include "base/log.h"
#include "base/log_format.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/versions.h"
#include "os/process.h"

namespace shardwire::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

std::vector<Command> Commands() {
  std::vector<Command> all = {
      DemoCommand(),           SetupCommand(),      RunCommand(),          InitCommand(),
      DoctorCommand(),         StatusCommand(),     TailCommand(),         ProbeCommand(),
      OptionsListCommand(),    OptionsSetCommand(), OptionsSaveCommand(),  CheckCommand(),
      ReplayCommand(),         RepublishCommand(),  RejectedListCommand(), SimulateCommand(),
      InstallOverlayCommand(), AsyncApiCommand(),   CompatCommand(),       WebhookTestCommand()};
  for (const std::vector<Command>& group :
       {StoreCommands(), CleanupCommands(), NotifyCommands(), ServiceCommands()})
    all.insert(all.end(), group.begin(), group.end());
  return all;
}

std::map<std::string, std::string> GroupSummaries() {
  return {{"options", "List, set or save the emitter's options."},
          {"rejected", "List the journal's rejections."},
          {"shard", "List the shards, or forget one."},
          {"account", "Show or end an account's subscription, or erase the account."},
          {"notify", "Test mail or Discord."},
          {"service", "Install or remove the Windows service."},
          {"webhook", "Test a webhook."},
          {"store", "Verify, export, back up, restore or repair a data folder."}};
}

void Declare(CLI::App& app, const Flag& flag) {
  CLI::Option* option = std::visit(
      [&](auto* target) {
        if constexpr (std::is_same_v<decltype(target), bool*>) {
          return app.add_flag(flag.name, *target, flag.help);
        } else {
          return app.add_option(flag.name, *target, flag.help)->type_name(flag.value_name);
        }
      },
      flag.target);
  // A repeatable flag takes one value each time, or it would swallow the files after it.
  if (flag.name.starts_with('-') && !flag.value_name.ends_with("..."))
    option->allow_extra_args(false);
  if (!flag.choices.empty()) option->check(CLI::IsMember(flag.choices));
  option->required(flag.required);
}

// "store verify" becomes `verify` within a group `store`.
CLI::App* Declare(CLI::App& root, const Command& command,
                  std::map<std::string, CLI::App*>& groups) {
  CLI::App* parent = &root;
  const std::size_t space = command.name.find(' ');
  const std::string word = command.name.substr(space + 1);
  if (space != std::string::npos) {
    const std::string name = command.name.substr(0, space);
    CLI::App*& group = groups[name];
    if (group == nullptr)
      group = root.add_subcommand(name, GroupSummaries().at(name))->require_subcommand(1);
    parent = group;
  }
  CLI::App* app = parent->add_subcommand(word, command.summary);
  for (const Flag& flag : command.flags) Declare(*app, flag);
  return app;
}

void PrintFailure(const absl::Status& status) {
  if (log::IsJson()) return log::Error(WithAdvice(status));
  std::cerr << "shardwire: error: " << Printable(WithAdvice(status)) << '\n';
}

int Run(const Command& command) {
  const absl::StatusOr<Outcome> outcome = command.run();
  if (outcome.ok() && !std::cout.flush()) {
    std::cerr << "shardwire: error: cannot write to standard output\n";
    return kFailure;
  }
  if (outcome.ok()) return static_cast<int>(*outcome);
  PrintFailure(outcome.status());
  return absl::IsInvalidArgument(outcome.status()) ? kWrongUsage : kFailure;
}

int Main(int argc, char** argv) {
  PrepareProcess();
  CLI::App root("Validates an Ultima Online shard's frames, and publishes them as events.",
                "shardwire");
  root.set_version_flag("--version", Versions,
                        "Print the version, and those of the main libraries.");
  root.require_subcommand(0, 1);
  const std::vector<Command> commands = Commands();
  root.allow_windows_style_options(false);  // A path may start with a slash.
  std::map<std::string, CLI::App*> groups;
  std::vector<CLI::App*> apps;
  apps.reserve(commands.size());
  for (const Command& command : commands) apps.push_back(Declare(root, command, groups));
  if (argc > 1 && argv[1][0] != '-') {
    const std::string group = groups.contains(argv[1]) ? Cat(argv[1], " ") : "";
    const std::string typed = group.empty() ? argv[1] : group + (argc > 2 ? argv[2] : "");
    std::vector<std::string_view> names;
    for (const Command& command : commands) {
      if (command.name.starts_with(group)) names.push_back(command.name);
    }
    if (std::count(names.begin(), names.end(), typed) == 0 && !typed.starts_with(group + "-")) {
      PrintFailure(Invalid("\"", typed, "\" is not a command; the nearest is \"",
                           Nearest(typed, names), "\", and `shardwire ", group,
                           "--help` lists them all"));
      return kWrongUsage;
    }
  }
  try {
    root.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return root.exit(error) == 0 ? 0 : kWrongUsage;
  }
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (apps[i]->parsed()) return Run(commands[i]);
  }
  std::cerr << root.help();
  return kWrongUsage;
}

}  // namespace

std::string WithAdvice(const absl::Status& status) {
  if (!absl::IsDataLoss(status)) return Cat(status.message());
  return Cat(status.message(),
             ". With the sidecar stopped, run `shardwire store repair`: it keeps what can be read, "
             "and says what was lost. `store export` prints what can be read, and `store restore` "
             "goes back to a backup");
}

}  // namespace shardwire::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a broken invariant throws, and that should abort.
int main(int argc, char** argv) { return shardwire::cli::Main(argc, argv); }
