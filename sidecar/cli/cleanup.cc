// shardwire shard list, shard forget and account erase.

#include <filesystem>
#include <iostream>
#include <memory>

#include "base/status.h"
#include "cli/command.h"
#include "cli/remote.h"
#include "cli/settings_flags.h"
#include "cli/status_text.h"
#include "http/query.h"
#include "os/clock.h"
#include "store/format.h"

namespace shardwire::cli {
namespace {

struct CleanupFlags {
  SettingsFlags settings;
  std::string name;
  std::string shard;
  bool yes = false;
};

absl::StatusOr<Fields> CarryOut(const std::string& target, AskAdmin ask) {
  SW_ASSIGN(Fields progress, ask("POST", target));
  for (bool told = false; !progress.Bool("done").value_or(false);) {
    if (progress.Has("failure"))
      return Failure(progress.Text("failure"), "; run this again to finish");
    if (progress.Has("waitsFor") && !std::exchange(told, true))
      log::Warning("waiting: ", progress.Text("waitsFor"));
    SystemClock().Sleep(Millis(50));
    const absl::StatusOr<Fields> next = ask("GET", "/v1/cleanup");
    if (!next.ok()) return Failure(next.status().message(), "; run this again to finish");
    progress = *next;
  }
  return progress;
}

absl::Status ListShards(const CleanupFlags& /*flags*/, const config::Settings& /*settings*/,
                        AskAdmin ask) {
  SW_ASSIGN(const Fields status, ask("GET", "/v1/status"));
  const std::vector<Fields> shards = ShardsOf(status);
  if (shards.empty()) std::cout << "no shard has connected\n";
  for (const Fields& shard : shards) {
    std::cout << Printable(
                     Cat(DescribeShard(shard),
                         shard.Has("clock") ? Cat("; its clock is at ", shard.Text("clock")) : ""))
              << '\n';
  }
  return absl::OkStatus();
}

absl::Status Forget(const CleanupFlags& flags, const config::Settings& /*settings*/, AskAdmin ask) {
  const std::string target = "/v1/forget?shard=" + http::Escaped(flags.name);
  SW_ASSIGN(const Fields preview, ask("POST", target + "&dryRun=true"));
  SW_TRY(Confirm(
      Cat("This removes the shard ", flags.name, " with its ", DescribeCounts(preview, " and "),
          ", its alerts, its players' subscriptions and its metrics.\nWebsites get a removal for "
          "each, and a clear "
          "for each alert."),
      "yes", flags.yes));
  SW_TRY(CarryOut(target, ask).status());
  std::cout << "The shard " << flags.name << " is forgotten.\n";
  return absl::OkStatus();
}

absl::Status Erase(const CleanupFlags& flags, const config::Settings& settings, AskAdmin ask) {
  const std::string target =
      Cat("/v1/erase?acct=", http::Escaped(flags.name), "&shard=", http::Escaped(flags.shard));
  SW_ASSIGN(const Fields preview, ask("POST", target + "&dryRun=true"));
  SW_TRY(Confirm(Cat("This erases the account \"", Printable(flags.name), "\" on ",
                     flags.shard.empty() ? "every shard" : flags.shard, ": its ",
                     DescribeCounts(preview, " and "),
                     ", its alerts, its subscription, and every stored event that names it.\nThe "
                     "data folder's disk "
                     "needs room for a second copy of the journal."),
                 "yes", flags.yes));
  SW_ASSIGN(const Fields done, CarryOut(target, ask));
  std::cout << "The account is erased from " << Counted(done.Integer("events").value_or(0), "event")
            << ". Websites get an account.erased event for each shard that the sidecar knows, or "
               "has forgotten.\n"
            << "This cannot reach:\n"
               "  - what Kafka already holds, until its retention or compaction drops it;\n"
               "  - backups, logs, and what websites have stored;\n"
               "  - the name within other players' own words, such as a shop's name;\n"
               "  - the game: the shard will send the account's houses, vendors and logins again "
               "until you delete them there.\n";
  std::error_code error;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(settings.data_dir, error)) {
    const std::string path = entry.path().string();
    const std::string name = entry.path().filename().string();
    if (name.starts_with("damaged-")) {
      std::cout << "  - " << Printable(path) << ", which a repair set aside; delete it.\n";
    } else if (entry.is_regular_file(error) && !name.starts_with("journal.db") &&
               store::IsJournal(path)) {
      std::cout << "  - " << Printable(path) << ", a backup inside the data folder; delete it.\n";
    }
  }
  return absl::OkStatus();
}

Command CleanupCommand(std::string name, std::string summary, decltype(Erase) body) {
  const auto flags = std::make_shared<CleanupFlags>();
  Command command{std::move(name), std::move(summary)};
  if (body != ListShards) {
    command.flags = {{"NAME", "", body == Erase ? "The account, in any case." : "The shard.",
                      &flags->name, true},
                     {"--yes", "", "Do not ask.", &flags->yes}};
  }
  if (body == Erase)
    command.flags.push_back(
        {"--shard", "NAME", "Only on this shard. Default: on all.", &flags->shard});
  flags->settings.AddTo(command, {"--data-dir", "--http", "--overlay"});
  command.run = [flags, body]() -> absl::StatusOr<Outcome> {
    SW_ASSIGN(config::Settings settings, flags->settings.Load());
    settings.kafka.brokers.clear();  // A stopped sidecar delivers the news when it starts.
    SW_TRY(Administer(settings, [&](AskAdmin ask) { return body(*flags, settings, ask); }));
    return Outcome::kFine;
  };
  return command;
}

}  // namespace

std::vector<Command> CleanupCommands() {
  return {
      CleanupCommand("shard list", "Show the shards that the sidecar knows.", ListShards),
      CleanupCommand("shard forget",
                     "Remove a disconnected shard, with its houses, vendors and alerts.", Forget),
      CleanupCommand("account erase", "Remove all that the data folder holds of one account.",
                     Erase)};
}

}  // namespace shardwire::cli
