#include <iostream>
#include <memory>

#include "base/status.h"
#include "cli/command.h"
#include "cli/settings_flags.h"
#include "intake/file_intake.h"
#include "os/clock.h"

namespace shardwire::cli {
namespace {

struct ReplayFlags {
  std::vector<std::string> files;
  SettingsFlags settings;
};

void PrintEvents(const intake::FileIntake::Step& step) {
  for (const Batch& batch : step.events) {
    batch.ForEach(0, [](const Record& record) {
      return !record.is_event() || (std::cout << record.event << '\n').good();
    });
  }
}

absl::StatusOr<Outcome> Replay(const ReplayFlags& flags) {
  SW_ASSIGN(const config::Settings settings, flags.settings.Load());
  SW_ASSIGN(const auto catalog, catalog::Catalog::Load(settings));
  catalog.remarks().Log();
  intake::FileIntake intake(catalog, settings, /*all_warnings=*/false, Now());
  for (const std::string& file : flags.files) SW_TRY(intake.Read(file, PrintEvents));
  return Outcome::kFine;
}

}  // namespace

Command ReplayCommand() {
  const auto flags = std::make_shared<ReplayFlags>();
  Command command{
      .name = "replay",
      .summary = "Print the events that files of frames give, with no network or store.",
      .flags = {{"FILE", "", "Frames, one a line; - is standard input.", &flags->files, true}},
      .run = [flags] { return Replay(*flags); }};
  flags->settings.AddTo(command, {"--shard", "--overlay"});
  return command;
}

}  // namespace shardwire::cli
