#include <iostream>
#include <memory>

#include "base/file.h"
#include "base/status.h"
#include "cli/check_report.h"
#include "cli/command.h"
#include "cli/settings_flags.h"
#include "event/rejection.h"
#include "link/frame_file.h"
#include "pipeline/file_intake.h"

namespace shardwire::cli {
namespace {

struct CheckFlags {
  std::vector<std::string> files;
  bool strict = false;
  std::string format = "text";
  std::string schema;
  SettingsFlags settings;
};

absl::Status CheckFrames(const CheckFlags& flags, CheckReport& report) {
  SW_ASSIGN(const config::Settings settings, flags.settings.Load());
  SW_ASSIGN(const auto catalog, pipeline::Catalog::Load(settings.overlay));
  for (const std::string& file : flags.files) {
    pipeline::FileIntake intake(catalog, settings, /*all_warnings=*/true, Now());
    SW_TRY(intake.Read(file, [&](const pipeline::FileIntake::Step& step) {
      report.AddFrame(file, step.line, step.result.problems);
    }));
  }
  return absl::OkStatus();
}

Problems CheckValue(const link::Line& line, const schema::Schema& schema, JsonParser& parser) {
  if (line.too_large) return {pipeline::TooLarge()};
  Problems problems;
  const auto value = parser.Parse(line.text, Passwords::kAllow, problems);
  if (value && problems.empty()) schema.Validate(*value, schema::UnknownFields::kIgnore, problems);
  HideValuesOfSecretLine(line.text, problems);
  return problems;
}

absl::Status CheckAgainstSchema(const CheckFlags& flags, CheckReport& report) {
  SW_ASSIGN(const std::string text, ReadTextFile(flags.schema));
  const auto schema = schema::Schema::Compile(text);
  if (!schema.ok()) return Invalid(flags.schema, ": ", schema.status().message());
  JsonParser parser;
  for (const std::string& file : flags.files) {
    SW_TRY(link::ReadFrameFile(file, link::TopArray::kOneValue, [&](const link::Line& line) {
      report.AddFrame(file, line.number, CheckValue(line, *schema, parser));
    }));
  }
  return absl::OkStatus();
}

absl::StatusOr<Outcome> Check(const CheckFlags& flags) {
  CheckReport report(
      flags.format == "json" ? CheckReport::Format::kJson : CheckReport::Format::kText, std::cout);
  SW_TRY(flags.schema.empty() ? CheckFrames(flags, report) : CheckAgainstSchema(flags, report));
  report.Finish();
  const bool failed = report.errors() > 0 || (flags.strict && report.warnings() > 0);
  return failed ? Outcome::kFindings : Outcome::kFine;
}

}  // namespace

Command CheckCommand() {
  const auto flags = std::make_shared<CheckFlags>();
  Command command{
      .name = "check",
      .summary = "Check files of frames against the protocol.",
      .flags = {{"FILE", "",
                 "Frames, one a line; - is standard input; a .json file holds one or an array.",
                 &flags->files, true},
                {"--strict", "", "Fail on warnings too.", &flags->strict},
                {"--format",
                 "FORMAT",
                 "How to print the problems.",
                 &flags->format,
                 false,
                 {"text", "json"}},
                {"--schema", "FILE", "Check any JSON values against this schema alone.",
                 &flags->schema}},
      .run = [flags] { return Check(*flags); }};
  flags->settings.AddTo(command, {"--shard", "--overlay"});
  return command;
}

}  // namespace shardwire::cli
