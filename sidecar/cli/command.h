// What a command declares. Only main.cc knows the flag parser, which is slow to compile.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

namespace shardwire::cli {

struct Flag {
  std::string name;        // "--format"; with no dashes, a positional argument.
  std::string value_name;  // "FILE", for the help.
  std::string help;
  std::variant<bool*, std::string*, std::vector<std::string>*, std::int64_t*> target;
  bool required = false;
  std::vector<std::string> choices;
};

enum class Outcome { kFine = 0, kFindings = 1 };

struct Command {
  std::string name;  // Two words make a command within a group.
  std::string summary;
  std::vector<Flag> flags;
  // Keeps the flags' targets alive. A failure is printed, and exits 2 if made by Invalid(), else 1.
  std::function<absl::StatusOr<Outcome>()> run;
};

// A failure's message, with the way out where the journal is damaged.
std::string WithAdvice(const absl::Status& status);

Command AsyncApiCommand();
Command CheckCommand();
Command CompatCommand();
Command DemoCommand();
Command DoctorCommand();
Command InitCommand();
Command StatusCommand();
Command InstallOverlayCommand();
Command ReplayCommand();
Command RepublishCommand();
Command OptionsListCommand();
Command OptionsSaveCommand();
Command OptionsSetCommand();
Command ProbeCommand();
Command RejectedListCommand();
std::vector<Command> StoreCommands();
std::vector<Command> CleanupCommands();
std::vector<Command> NotifyCommands();
Command RunCommand();
std::vector<Command> ServiceCommands();
Command SetupCommand();
Command SimulateCommand();
Command TailCommand();
Command WebhookTestCommand();

}  // namespace shardwire::cli
