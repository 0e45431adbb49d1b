// shardwire simulate: plays a seeded shard, for trying the sidecar without a game.
#include <cstdio>
#include <memory>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/log.h"
#include "base/status.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/process.h"
#include "os/secret.h"
#include "simulate/play.h"

namespace shardwire::cli {
namespace {

constexpr std::int64_t kMaxEntities = 100'000;
constexpr std::chrono::days kLiveHeadStart(180);
// Fixed, so that a seed prints the same bytes on any day.
constexpr std::string_view kPrintedStart = "2020-01-01T00:00:00Z";

struct SimulateFlags {
  std::string connect;
  std::string shard = "simulated";
  std::string start;
  std::string link;
  std::int64_t seed = 1;
  std::int64_t houses = 12;
  std::int64_t vendors = 12;
  std::int64_t boats = 0;
  simulate::Pace pace;
  bool print = false;
  std::int64_t login_port = -1;
  simulate::LoginPort::Account account{"probe1", "simulated"};
};

absl::Status CheckRange(std::string_view flag, std::int64_t value, std::int64_t most) {
  if (value >= 0 && value <= most) return absl::OkStatus();
  return Invalid(flag, " is ", value, "; it goes from 0 to ", most);
}

absl::Status CheckLink(const SimulateFlags& options) {
  if (options.link.empty()) return absl::OkStatus();
  if (options.print) return Invalid("--link needs --connect, since a code lasts only 10 minutes");
  std::vector<std::string> accounts;
  for (const std::string_view character : simulate::kCharacters) {
    accounts.push_back(LowerCase(character));
    if (accounts.back() == LowerCase(options.link)) return absl::OkStatus();
  }
  return Invalid("--link takes a simulated account: ", absl::StrJoin(accounts, ", "));
}

absl::Status Check(const SimulateFlags& options) {
  if (options.print == !options.connect.empty()) {
    return Invalid("pass either --connect HOST:PORT, such as 127.0.0.1:7788, or --print");
  }
  if (!IsShardName(options.shard)) return Invalid("--shard takes 1 to 64 letters, digits, _ and -");
  SW_TRY(CheckLink(options));
  SW_TRY(CheckRange("--houses", options.houses, kMaxEntities));
  SW_TRY(CheckRange("--vendors", options.vendors, kMaxEntities));
  SW_TRY(CheckRange("--boats", options.boats, kMaxEntities));
  SW_TRY(CheckRange("--rate", options.pace.frames_per_second, 1'000'000));
  return CheckRange("--frames", options.pace.frames, 1'000'000'000'000);
}

absl::StatusOr<Instant> Start(const SimulateFlags& options) {
  if (options.start.empty()) {
    return options.print ? ParseInstant(kPrintedStart) : Now() - kLiveHeadStart;
  }
  if (LowerCase(options.start) == "now") return Now();
  const auto ago = ParseDuration(options.start);
  auto start = ago.ok() ? Now() - *ago : ParseInstant(options.start);
  if (!start.ok()) {
    return Invalid("--start \"", options.start, "\" ", start.status().message(),
                   "; it also takes now, or a time ago such as 3d");
  }
  if (*start < kFirstPlausible || *start > Now())
    return Invalid("--start goes from 2000 to the present");
  return start;
}

absl::Status Print(simulate::World& world, const SimulateFlags& options) {
  const simulate::Identity identity{options.shard, Cat("seed-", options.seed)};
  SW_TRY(
      simulate::Transcribe(world, identity, options.pace.frames, Now(), [](std::string_view line) {
        std::fwrite(line.data(), 1, line.size(), stdout);
        return std::putchar('\n') != EOF && std::ferror(stdout) == 0 && !StopRequested();
      }));
  const bool written = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  return written || ReaderHasLeft() ? absl::OkStatus() : SystemFailure("standard output");
}

absl::Status Connect(simulate::World& world, const SimulateFlags& options) {
  SW_ASSIGN(const Address address, Address::Parse(options.connect));
  simulate::LinkClient link(address, {.shard = options.shard,
                                      .boot_id = absl::StrFormat("%016x", RandomNumber()),
                                      .token = FromEnvironment("SHARDWIRE_LINK_TOKEN")});
  std::unique_ptr<simulate::LoginPort> logins;
  if (options.login_port != -1) {
    SW_TRY(CheckRange("--login-port", options.login_port, 65'535));
    SW_ASSIGN(logins, simulate::LoginPort::Listen(options.login_port, options.account));
    log::Info("logins listening on 127.0.0.1:", logins->port());
  }
  if (options.start.empty())
    log::Info("the clock starts 180 days ago; for dates that have not passed, add --start now");
  simulate::LinkCodes codes(LowerCase(options.link));
  return simulate::Play(
      world, link, options.pace, [] { return StopRequested(); }, logins.get(),
      options.link.empty() ? nullptr : &codes);
}

absl::StatusOr<Outcome> Simulate(const SimulateFlags& options) {
  SW_TRY(Check(options));
  SW_ASSIGN(const Instant start, Start(options));
  simulate::World world({.seed = static_cast<std::uint64_t>(options.seed),
                         .houses = static_cast<std::size_t>(options.houses),
                         .vendors = static_cast<std::size_t>(options.vendors),
                         .boats = static_cast<std::size_t>(options.boats),
                         .start = start});
  WatchStopSignals();
  SW_TRY(options.print ? Print(world, options) : Connect(world, options));
  return Outcome::kFine;
}

}  // namespace

Command SimulateCommand() {
  const auto options = std::make_shared<SimulateFlags>();
  return {
      .name = "simulate",
      .summary = "Play a made-up shard with things and logins, to build a website against.",
      .flags =
          {
              {"--connect", "HOST:PORT", "The sidecar's link address", &options->connect},
              {"--print", "", "Write the frames to standard output instead, as fast as possible",
               &options->print},
              {"--shard", "NAME", "The shard's name (default simulated)", &options->shard},
              {"--seed", "N", "The same seed gives the same world (default 1)", &options->seed},
              {"--houses", "N", "How many houses (default 12)", &options->houses},
              {"--vendors", "N", "How many vendors (default 12)", &options->vendors},
              {"--boats", "N", "How many boats (default 0)", &options->boats},
              {"--frames", "N", "Stop once this many are acked or printed", &options->pace.frames},
              {"--rate", "N", "Frames a second (default 4); 0 is as fast as possible",
               &options->pace.frames_per_second},
              {"--login-port", "PORT", "Take logins on 127.0.0.1, for the probe",
               &options->login_port},
              {"--account", "NAME", "The one account there (default probe1)",
               &options->account.name},
              {"--password", "TEXT", "Its password (default simulated)",
               &options->account.password},
              {"--early-verdict", "",
               "Report every login there as accepted, as a broken emitter does",
               &options->account.verdict_read_early},
              {"--start", "WHEN",
               "now, a time ago such as 3d, or an instant (default 180d; with --print, 2020)",
               &options->start},
              {"--link", "ACCOUNT", "Show a new link code for this account every minute",
               &options->link},
          },
      .run = [options] { return Simulate(*options); }};
}

}  // namespace shardwire::cli
