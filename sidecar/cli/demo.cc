// shardwire demo: a sidecar, a simulated shard and `tail` in one process, which leaves nothing.
#include <filesystem>
#include <future>
#include <iostream>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "api/tokens.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/demo_player.h"
#include "cli/event_feed.h"
#include "cli/event_line.h"
#include "os/clock.h"
#include "os/process.h"
#include "os/secret.h"
#include "pipeline/sidecar.h"
#include "simulate/play.h"

namespace shardwire::cli {
namespace {

struct DemoFlags {
  std::string brokers;
  std::int64_t seed = 1;
};

absl::Status PlayShard(const Address& sidecar, std::int64_t seed, DemoPlayer& player) {
  simulate::World world({.seed = static_cast<std::uint64_t>(seed),
                         .houses = 12,
                         .vendors = 12,
                         .boats = 4,
                         .start = Now() - std::chrono::days(3)});
  simulate::LinkClient link(sidecar, {.shard = "simulated", .boot_id = "demo"});
  simulate::LinkCodes codes("aldric");
  return simulate::Play(world, link, {}, StopRequested, nullptr, &codes,
                        [&] { player.Step(link, world.now()); });
}

absl::Status ShowEvents(const Address& http, const std::string& data_dir) {
  SW_ASSIGN(const std::string token, api::FindToken(api::Access::kRead, data_dir));
  const std::string site = "http://" + http.ToString();
  std::cerr << Cat("\nThis is a simulated shard. Ctrl-C stops it, and nothing is kept.\n",
                   "  The status page: ", site, "/#token=", token, "\n",
                   "  The market:      ", site, "/market\n",
                   "  The events:      curl -H \"Authorization: Bearer ", token, "\" ", site,
                   "/v1/events\n\n");
  simdjson::dom::parser parser;
  return FollowSidecar(http, data_dir, /*from_start=*/true, [&](std::string_view text) {
    return WriteLine(EventLine(Fields(parser.parse(text.data(), text.size())), ShowsColour()));
  });
}

absl::StatusOr<Outcome> Demo(const DemoFlags& flags) {
  // An operator's tokens belong to the operator's sidecar.
  for (const char* name : {"SHARDWIRE_LINK_TOKEN", "SHARDWIRE_READ_TOKEN", "SHARDWIRE_ADMIN_TOKEN"})
    RemoveFromEnvironment(name);
  std::error_code error;
  const auto scratch =
      std::filesystem::temp_directory_path(error) / Cat("shardwire-demo-", RandomNumber());
  const absl::Cleanup tidy = [&] { std::filesystem::remove_all(scratch, error); };
  // Nobody would wait ten minutes for the first notice.
  SW_ASSIGN(const config::Settings settings,
            config::LoadSettings("", {"data_dir=" + scratch.string(), "link.listen=127.0.0.1:0",
                                      "http.listen=127.0.0.1:0", "http.public=true",
                                      "notices.gather=0s", "kafka.brokers=" + flags.brokers}));
  WatchStopSignals();
  PrepareToServe();

  DemoPlayer player;
  std::vector<std::future<absl::Status>> parts;
  const auto start = [&parts](auto part) {
    parts.push_back(std::async(std::launch::async, [part] {
      const absl::Cleanup end_the_others = RequestStop;
      return part();
    }));
  };
  // The sidecar stops last, so that the others do not see it vanish.
  const auto all_have_ended = [&parts] {
    return std::ranges::all_of(
        parts, [](auto& part) { return part.wait_for(Millis(0)) == std::future_status::ready; });
  };
  absl::Status status = pipeline::RunSidecar(
      settings, all_have_ended,
      [&](const pipeline::Listening& at) {
        start([at, &settings] { return ShowEvents(at.http, settings.data_dir); });
        start([at, &flags, &player] { return PlayShard(at.link, flags.seed, player); });
      },
      player.Mailbox());
  RequestStop();
  for (std::future<absl::Status>& part : parts) status.Update(part.get());
  if (!absl::IsCancelled(status)) SW_TRY(status);
  return Outcome::kFine;
}

}  // namespace

Command DemoCommand() {
  const auto flags = std::make_shared<DemoFlags>();
  return {.name = "demo",
          .summary =
              "Try it with a simulated shard: see a player's warnings, the events and the pages.",
          .flags = {{"--seed", "N", "Chooses the simulated world. Default: 1", &flags->seed},
                    {"--brokers", "LIST", "Also publish the simulated events to this Kafka.",
                     &flags->brokers}},
          .run = [flags] { return Demo(*flags); }};
}

}  // namespace shardwire::cli
