#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>

#include "absl/strings/str_split.h"
#include "base/status.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/settings_flags.h"
#include "config/toml_file.h"
#include "conform/event_checker.h"
#include "conform/files.h"
#include "conform/live.h"
#include "conform/report.h"
#include "os/file.h"
#include "os/process.h"

namespace shardwire::cli {
namespace {

struct CheckFlags {
  std::vector<std::string> files;
  bool strict = false;
  bool events = false;
  std::string format = "text";
  std::string schema;
  std::vector<std::string> required;
  std::vector<std::string> allowed;
  std::string listen;
  std::string length;
  std::string record;
  SettingsFlags settings;
};

// --require takes any number of words, so it takes the files that follow it too.
void GiveBackFiles(CheckFlags& flags) {
  if (flags.required.empty() || !flags.files.empty() || !flags.listen.empty()) return;
  const auto first_file =
      std::find_if(flags.required.begin() + 1, flags.required.end(), [](const std::string& word) {
        std::error_code error;
        return word == "-" || word.find('/') != std::string::npos ||
               std::filesystem::exists(word, error);
      });
  flags.files.assign(first_file, flags.required.end());
  flags.required.erase(first_file, flags.required.end());
}

absl::Status CheckUsage(const CheckFlags& flags) {
  const bool live = !flags.listen.empty();
  if (live == !flags.files.empty())
    return Invalid("give either files or folders to check, or --listen HOST:PORT");
  if (!live && !(flags.length.empty() && flags.record.empty()))
    return Invalid("--for and --record go with --listen");
  if (static_cast<int>(live) + static_cast<int>(flags.events) +
          static_cast<int>(!flags.schema.empty()) >
      1) {
    return Invalid("give at most one of --listen, --events and --schema");
  }
  if (!flags.schema.empty() && !flags.required.empty())
    return Invalid("--schema knows no kinds to --require");
  return absl::OkStatus();
}

absl::StatusOr<conform::Policy> PolicyOf(const CheckFlags& flags) {
  conform::Policy policy{.strict = flags.strict};
  const std::vector<std::string_view>& codes = conform::WarningCodes();
  for (const std::string& list : flags.allowed) {
    for (const absl::string_view code : absl::StrSplit(list, ',')) {
      if (std::count(codes.begin(), codes.end(), Std(code)) == 0)
        return config::Unknown("warning for --allow", Std(code), codes);
      policy.allowed.emplace(code);
    }
  }
  for (const std::string& list : flags.required) {
    for (const absl::string_view kind : absl::StrSplit(list, ',')) {
      if (!IsKindName(Std(kind))) return Invalid("--require: \"", kind, "\" is not a kind");
      policy.required_kinds.emplace_back(kind);
    }
  }
  return policy;
}

absl::Status CheckEach(const CheckFlags& flags, conform::Report& report,
                       absl::FunctionRef<absl::Status(const std::string&)> check) {
  SW_ASSIGN(const std::vector<std::string> files, conform::ExpandFolders(flags.files));
  for (const std::string& file : files) {
    report.BeginInput(file);
    SW_TRY(check(file));
  }
  return absl::OkStatus();
}

absl::Status Listen(const CheckFlags& flags, const catalog::Catalog& catalog,
                    const config::Settings& settings, conform::Report& report) {
  conform::Listening listening{.record_path = flags.record};
  SW_ASSIGN(listening.address, Address::Parse(flags.listen));
  if (!flags.length.empty()) {
    SW_ASSIGN(listening.length, ParseDuration(flags.length));
  }
  WatchStopSignals();
  report.BeginInput(flags.record.empty() ? flags.listen : flags.record);
  return conform::CheckLive(listening, catalog, settings, report, StopRequested);
}

void ReportRemarks(const catalog::Remarks& remarks, conform::Report& report) {
  if (const std::string note = remarks.Note(); !note.empty())
    std::cerr << "note: " << Printable(note) << '\n';
  for (const auto& [path, problems] : remarks.warnings) {
    report.BeginInput(path);
    for (const Problem& problem : problems) report.OnProblem(0, problem);
  }
}

absl::Status Run(const CheckFlags& flags, conform::Report& report) {
  if (!flags.schema.empty()) {
    SW_ASSIGN(std::string text, ReadTextFile(flags.schema));
    SW_ASSIGN(const schema::Schema schema, catalog::CompileFile({flags.schema, std::move(text)}));
    catalog::Remarks remarks;
    remarks.Add(flags.schema, schema);
    ReportRemarks(remarks, report);
    return CheckEach(flags, report, [&](const std::string& file) {
      return conform::CheckValues(file, schema, report);
    });
  }
  SW_ASSIGN(const config::Settings settings, flags.settings.Load());
  SW_ASSIGN(const auto catalog, catalog::Catalog::Load(settings));
  ReportRemarks(catalog.remarks(), report);
  if (!flags.listen.empty()) return Listen(flags, catalog, settings, report);
  if (flags.events) {
    conform::EventChecker checker(catalog);
    return CheckEach(flags, report,
                     [&](const std::string& file) { return checker.CheckFile(file, report); });
  }
  return CheckEach(flags, report, [&](const std::string& file) {
    return conform::CheckFrames(file, catalog, settings, report);
  });
}

absl::StatusOr<Outcome> Check(CheckFlags& flags) {
  GiveBackFiles(flags);
  SW_TRY(CheckUsage(flags));
  SW_ASSIGN(conform::Policy policy, PolicyOf(flags));
  conform::Report report(std::move(policy), conform::MakePrinter(flags.format, std::cout));
  SW_TRY(Run(flags, report));
  return report.Finish() ? Outcome::kFine : Outcome::kFindings;
}

}  // namespace

Command CheckCommand() {
  const auto flags = std::make_shared<CheckFlags>();
  Command command{
      .name = "check",
      .summary = "Check frames, events or a live emitter against the protocol.",
      .flags =
          {{"FILE", "",
            "Files or folders; - is standard input. A .json file holds one frame or an array.",
            &flags->files},
           {"--strict", "", "Fail on warnings too.", &flags->strict},
           {"--allow", "CODE", "A warning that --strict lets pass. Repeatable.", &flags->allowed},
           {"--require", "KIND...", "Fail unless each of these kinds appears.", &flags->required},
           {"--format",
            "FORMAT",
            "How to print the problems.",
            &flags->format,
            false,
            {"text", "json", "junit", "github"}},
           {"--events", "", "Check published events instead of frames.", &flags->events},
           {"--schema", "FILE", "Check any JSON values against this schema alone.", &flags->schema},
           {"--listen", "HOST:PORT", "Check a live emitter instead of files.", &flags->listen},
           {"--for", "DURATION", "How long to listen, such as 90s. Default: until Ctrl-C.",
            &flags->length},
           {"--record", "FILE", "Write what the emitter sent, without its token.", &flags->record}},
      .run = [flags] { return Check(*flags); }};
  flags->settings.AddTo(command, {"--shard", "--overlay"});
  return command;
}

}  // namespace shardwire::cli
