// shardwire tail: shows events as they come, one readable line each.
#include <algorithm>
#include <memory>

#include "absl/strings/strip.h"
#include "base/log.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "cli/command.h"
#include "cli/event_feed.h"
#include "cli/event_line.h"
#include "cli/settings_flags.h"
#include "event/own_kinds.h"
#include "os/process.h"

namespace shardwire::cli {
namespace {

struct TailFlags {
  SettingsFlags settings;
  std::string input;
  std::vector<std::string> kinds;
  std::vector<std::string> accounts;
  bool from_start = false;
  bool json = false;
};

// "house", "house." and "house.*" all name the family that holds house.decay.
bool IsOfKind(std::string_view type, std::string_view kind) {
  const absl::string_view family = absl::StripSuffix(absl::StripSuffix(Absl(kind), "*"), ".");
  return LowerCase(Cat(type, ".")).starts_with(LowerCase(Cat(family, ".")));
}

bool Wanted(const Fields& event, const TailFlags& options) {
  const auto matches = [&event](const auto& kind) { return IsOfKind(event.Text("type"), kind); };
  if (!options.kinds.empty() && std::none_of(options.kinds.begin(), options.kinds.end(), matches)) {
    return false;
  }
  const Fields data = event.Object("data");
  const std::string_view acct = data.Object("derived").String("acct").value_or(data.Text("acct"));
  const auto is_owner = [acct](const auto& name) { return LowerCase(acct) == LowerCase(name); };
  return options.accounts.empty() ||
         std::any_of(options.accounts.begin(), options.accounts.end(), is_owner);
}

// A kind with no schema may still come, so a slip earns only a warning.
absl::Status CheckFilters(const TailFlags& options, const config::Settings& settings) {
  if (std::count(options.accounts.begin(), options.accounts.end(), "") > 0)
    return Invalid("--acct is empty");
  if (options.kinds.empty()) return absl::OkStatus();
  SW_ASSIGN(const auto catalog, catalog::Catalog::Load(settings));
  std::vector<std::string_view> known;
  for (const auto& [name, spec] : catalog.overlay().kinds) known.push_back(name);
  for (const OwnKind& own : kOwnKinds) {
    if (!own.topic.empty()) known.push_back(own.name);
  }
  for (const std::string& kind : options.kinds) {
    if (std::any_of(known.begin(), known.end(), [&](auto type) { return IsOfKind(type, kind); }))
      continue;
    log::Warning("--kind ", kind, " matches no known kind; the nearest is ", Nearest(kind, known));
  }
  return absl::OkStatus();
}

absl::StatusOr<Outcome> Tail(const TailFlags& options) {
  const bool terminal = OutputIsTerminal();
  const bool coloured = ShowsColour();
  simdjson::dom::parser parser;
  const auto show = [&](std::string_view text) {
    simdjson::dom::element root;
    const bool parsed = parser.parse(text.data(), text.size()).get(root) == simdjson::SUCCESS;
    const Fields event = parsed ? Fields(root) : Fields();
    if (!event.String("type")) {
      return event.Has("kind")
                 ? Failure("this is a frame; \"shardwire replay\" turns frames into events")
                 : Failure("this is not an event: one JSON object with a \"type\"");
    }
    if (!Wanted(event, options)) return absl::OkStatus();
    if (options.json) return WriteLine(terminal ? Printable(text) : std::string(text));
    return WriteLine(EventLine(event, coloured));
  };

  SW_ASSIGN(const config::Settings settings, options.settings.Load());
  SW_TRY(CheckFilters(options, settings));
  if (options.input.empty()) WatchStopSignals();
  const absl::Status status =
      options.input.empty()
          ? FollowSidecar(settings.http_listen, settings.data_dir, options.from_start, show)
          : ReadEventFile(options.input, show);
  if (!status.ok() && !absl::IsCancelled(status)) return status;
  return Outcome::kFine;
}

}  // namespace

Command TailCommand() {
  const auto options = std::make_shared<TailFlags>();
  Command command{
      .name = "tail",
      .summary = "Show a running sidecar's events as they come.",
      .flags =
          {
              {"--from-start", "", "Begin with the oldest event kept", &options->from_start},
              {"--input", "FILE", "Read events, one a line, from a file; - is standard input",
               &options->input},
              {"--kind", "KIND", "Only this kind or family, such as house; may be repeated",
               &options->kinds},
              {"--acct", "NAME", "Only this account's events; may be repeated", &options->accounts},
              {"--json", "", "Print each event as it is", &options->json},
          },
      .run = [options] { return Tail(*options); }};
  options->settings.AddTo(command, {"--http", "--data-dir"});
  return command;
}

}  // namespace shardwire::cli
