#include <iostream>
#include <memory>

#include "base/status.h"
#include "cli/command.h"
#include "cli/remote.h"
#include "cli/settings_flags.h"
#include "http/query.h"
#include "os/clock.h"

namespace shardwire::cli {
namespace {

struct RepublishFlags {
  SettingsFlags settings;
  bool prune = false;
};

absl::Status Republish(const config::Settings::Kafka& kafka, bool prune, AskAdmin ask) {
  constexpr std::chrono::seconds kPatience(20);
  std::string target = Cat("/v1/republish?prune=", prune ? "true" : "false");
  if (!kafka.brokers.empty())
    target += Cat("&brokers=", http::Escaped(kafka.brokers), "&prefix=", kafka.topic_prefix);
  SW_ASSIGN(Fields progress, ask("POST", target));
  for (Millis well_at = Uptime(); !progress.Bool("done").value_or(false);) {
    if (!progress.Has("trouble")) well_at = Uptime();
    if (Uptime() - well_at > kPatience)
      return Failure(progress.Text("trouble"), "; put that right, and run this again");
    SystemClock().Sleep(Millis(100));
    SW_ASSIGN(progress, ask("GET", "/v1/republish"));
  }
  std::cout << "Kafka has confirmed " << progress.Integer("events").value_or(0) << " events";
  if (prune)
    std::cout << ", and " << progress.Integer("pruned").value_or(0)
              << " tombstones for stale records";
  std::cout << '\n';
  return absl::OkStatus();
}

}  // namespace

Command RepublishCommand() {
  const auto flags = std::make_shared<RepublishFlags>();
  Command command{
      .name = "republish",
      .summary = "Send the latest event of every key of the compacted topics to Kafka again.",
      .flags = {{"--prune", "", "Also read the compacted topics, and delete their stale records.",
                 &flags->prune}}};
  command.run = [flags]() -> absl::StatusOr<Outcome> {
    SW_ASSIGN(const config::Settings settings, flags->settings.Load());
    SW_TRY(Administer(settings,
                      [&](AskAdmin ask) { return Republish(settings.kafka, flags->prune, ask); }));
    return Outcome::kFine;
  };
  flags->settings.AddTo(command,
                        {"--data-dir", "--http", "--brokers", "--topic-prefix", "--overlay"});
  return command;
}

}  // namespace shardwire::cli
