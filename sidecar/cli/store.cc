// shardwire store. Verify, export and backup only read, so a sidecar may be running or not.

#include <filesystem>
#include <functional>
#include <iostream>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "base/log.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/remote.h"
#include "cli/settings_flags.h"
#include "intake/carry_over.h"
#include "os/file.h"
#include "os/folder_lock.h"
#include "store/format.h"
#include "store/recovery.h"
#include "store/replacement.h"
#include "upkeep/examine.h"

namespace shardwire::cli {
namespace {

struct StoreFlags {
  SettingsFlags settings;
  std::string file;
  bool yes = false;
};

constexpr const char* kAfterLoss =
    "No stored date raises an alert or makes news until its shard has sent it again, which it does "
    "when it "
    "connects.\n"
    "Next: start the sidecar.\n";

absl::StatusOr<Outcome> Verify(const StoreFlags& /*flags*/, const config::Settings& settings) {
  SW_ASSIGN(store::Reader reader, store::Reader::Open(settings.data_dir));
  const upkeep::Examination found = upkeep::Examine(reader, settings.alerts);
  for (const std::string& fault : found.faults) std::cout << Printable(fault) << '\n';
  if (!found.faults.empty()) {
    std::cout << found.events
              << " events can be read; `shardwire store repair` keeps them, and `store export` "
                 "prints them\n";
    return Outcome::kFindings;
  }
  SW_ASSIGN(const std::int64_t format, reader.format());
  std::cout << store::JournalPath(settings.data_dir) << " is sound: format " << format << ", "
            << found.events << " events\n";
  if (!found.past_loss.empty()) std::cout << "Earlier, " << Printable(found.past_loss) << '\n';
  return Outcome::kFine;
}

absl::StatusOr<Outcome> Export(const StoreFlags& /*flags*/, const config::Settings& settings) {
  SW_ASSIGN(store::Reader reader, store::Reader::Open(settings.data_dir));
  Outcome outcome = Outcome::kFine;
  const absl::Status ended = reader.AtOneMoment([&] {
    reader.Salvage([](const Record& record) { return (std::cout << record.event << '\n').good(); },
                   [&outcome](const absl::Status& status) {
                     log::Error(status.message());
                     outcome = Outcome::kFindings;
                   });
  });
  if (outcome == Outcome::kFine) SW_TRY(ended);
  return outcome;
}

// Returns its number of events.
absl::StatusOr<std::int64_t> VerifyCopy(const std::string& path, const config::Settings& settings) {
  SW_ASSIGN(store::Reader reader, store::Reader::OpenFile(path));
  const upkeep::Examination found = upkeep::Examine(reader, settings.alerts);
  if (!found.faults.empty()) return absl::DataLossError(found.faults.front());
  return found.events;
}

absl::StatusOr<std::string> FindFolder(const config::Settings& settings) {
  if (std::error_code error; std::filesystem::exists(store::JournalPath(settings.data_dir), error))
    return settings.data_dir;
  simdjson::dom::parser parser;
  const auto answer = AskSidecar(settings, api::Access::kAdmin, {.target = "/v1/store"});
  if (!answer.ok()) return settings.data_dir;
  SW_ASSIGN(const Fields store, ParseAnswer(*answer, parser));
  return Cat(store.Text("dataDir"));
}

absl::StatusOr<Outcome> Backup(const StoreFlags& flags, const config::Settings& settings) {
  SW_ASSIGN(const std::string folder, FindFolder(settings));
  SW_ASSIGN(store::Reader reader, store::Reader::Open(folder));
  std::error_code error;
  const auto whole = [&error](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error)
        .string();
  };
  if (whole(flags.file).starts_with(whole(store::JournalPath(folder))) ||
      (std::filesystem::exists(flags.file, error) &&
       std::filesystem::file_size(flags.file, error) != 0 &&
       !store::Reader::OpenFile(flags.file).ok())) {
    return Invalid(flags.file, " is there already, and is no earlier backup; name another file");
  }
  const std::string draft = flags.file + ".part";
  SW_TRY(WritePrivateFile(draft, ""));
  const absl::Cleanup tidy = [&] {
    for (const char* ending : {"", "-journal"}) std::filesystem::remove(draft + ending, error);
  };
  SW_TRY(Within(Cat("cannot write ", flags.file), reader.CopyTo(draft)));
  SW_ASSIGN(const std::int64_t events, VerifyCopy(draft, settings));
  SW_TRY(PutInPlace(draft, flags.file));
  std::cout << "Wrote and verified " << Printable(flags.file) << ", with " << events
            << " events. It holds players' data, so keep it private.\n";
  if (whole(flags.file).starts_with((std::filesystem::path(whole(folder)) / "").string())) {
    log::Warning(
        "the backup is inside the data folder, so it is lost with that folder, and `account erase` "
        "leaves it as it is; move it elsewhere");
  }
  return Outcome::kFine;
}

absl::StatusOr<std::unique_ptr<FolderLock>> LockStopped(const std::string& data_dir) {
  auto lock = FolderLock::Take(data_dir);
  if (absl::IsAlreadyExists(lock.status()))
    return Failure(data_dir, " is in use by a sidecar; stop it first");
  return lock;
}

absl::StatusOr<Outcome> RestoreBackup(const StoreFlags& flags, const config::Settings& settings) {
  if (std::error_code error; !std::filesystem::is_regular_file(flags.file, error))
    return Invalid(flags.file, " is not a file");
  SW_ASSIGN(const auto lock, LockStopped(settings.data_dir));
  const absl::StatusOr<std::int64_t> events = VerifyCopy(flags.file, settings);
  if (!events.ok()) return Failure(events.status().message(), "; nothing was changed");
  SW_TRY(Confirm(Cat("This deletes the journal in ", Printable(settings.data_dir),
                     ", and puts the backup with its ", *events,
                     " events in its place.\nAll that was acked after the backup goes. Shards "
                     "forgotten since then come back. Subscriptions, removals and erasures are "
                     "carried over, as far as that journal still has them."),
                 "yes", flags.yes));
  SW_TRY(
      store::Restore(settings.data_dir, flags.file, std::bind_front(intake::CarryOver, settings)));
  std::cout << "The backup is restored. " << kAfterLoss;
  return Outcome::kFine;
}

absl::StatusOr<Outcome> RepairFolder(const StoreFlags& /*flags*/,
                                     const config::Settings& settings) {
  if (std::error_code error;
      !std::filesystem::exists(store::StagingPath(settings.data_dir), error)) {
    const absl::Status opened = store::Reader::Open(settings.data_dir).status();
    if (!absl::IsDataLoss(opened)) SW_TRY(opened);
  }
  SW_ASSIGN(const auto lock, LockStopped(settings.data_dir));
  SW_TRY(store::FinishReplacement(settings.data_dir));
  if (auto reader = store::Reader::Open(settings.data_dir);
      reader.ok() && upkeep::Examine(*reader, settings.alerts).faults.empty()) {
    std::cout << store::JournalPath(settings.data_dir) << " is sound; there is nothing to repair\n";
    return Outcome::kFine;
  }
  SW_ASSIGN(const store::Repaired repaired,
            store::Repair(settings.data_dir, std::bind_front(intake::CarryOver, settings)));
  std::cout << "The repair " << repaired.summary << ".\nThe damaged files are in "
            << Printable(repaired.set_aside)
            << ". They hold players' data; delete them when you need them no more.\n"
            << kAfterLoss;
  return Outcome::kFine;
}

Command StoreCommand(std::string name, std::string summary, decltype(Verify) body) {
  const auto flags = std::make_shared<StoreFlags>();
  Command command{std::move(name), std::move(summary)};
  if (body == Backup || body == RestoreBackup)
    command.flags.push_back({"FILE", "", "The backup.", &flags->file, true});
  if (body == RestoreBackup) command.flags.push_back({"--yes", "", "Do not ask.", &flags->yes});
  flags->settings.AddTo(command, {"--data-dir", "--http"});
  command.run = [flags, body]() -> absl::StatusOr<Outcome> {
    SW_ASSIGN(const config::Settings settings, flags->settings.Load());
    return body(*flags, settings);
  };
  return command;
}

}  // namespace

std::vector<Command> StoreCommands() {
  return {StoreCommand("store verify", "Check every byte of a data folder's journal.", Verify),
          StoreCommand("store export", "Print every event that can be read, one a line.", Export),
          StoreCommand("store backup", "Write a whole, verified copy of the journal.", Backup),
          StoreCommand("store restore", "Put a backup in the place of a stopped sidecar's journal.",
                       RestoreBackup),
          StoreCommand("store repair",
                       "Keep what can be read of a damaged journal, and say what was lost.",
                       RepairFolder)};
}

}  // namespace shardwire::cli
