#include "conform/files.h"

#include <algorithm>
#include <filesystem>

#include "base/status.h"
#include "conform/conversation.h"
#include "event/rejection.h"
#include "intake/file_intake.h"
#include "link/frame_file.h"
#include "os/clock.h"

namespace shardwire::conform {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::vector<std::string>> FilesBelow(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error)) {
    const std::string ending = LowerCase(at->path().extension().string());
    // An editor's or macOS's leavings are no frames.
    if (at->path().filename().string().starts_with('.')) {
      at.disable_recursion_pending();
    } else if ((ending == ".ndjson" || ending == ".jsonl" || ending == ".json") &&
               !at->is_directory(error)) {
      files.push_back(at->path().string());
    }
  }
  if (error) return Invalid(folder, ": ", error.message());
  if (files.empty()) return Invalid(folder, ": holds no .ndjson, .jsonl or .json file");
  std::sort(files.begin(), files.end());
  return files;
}

Problems CheckValue(const link::Line& line, const schema::Schema& schema, JsonParser& parser) {
  if (line.too_large) return {intake::TooLarge()};
  Problems problems;
  const auto value = parser.Parse(line.text, Passwords::kAllow, problems);
  if (value && problems.empty()) schema.Validate(*value, schema::UnknownFields::kIgnore, problems);
  HideValuesOfSecretLine(line.text, problems);
  return problems;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ExpandFolders(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (std::error_code error; !fs::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    SW_ASSIGN(const std::vector<std::string> below, FilesBelow(path));
    files.insert(files.end(), below.begin(), below.end());
  }
  return files;
}

absl::Status CheckFrames(const std::string& path, const catalog::Catalog& catalog,
                         const config::Settings& settings, Findings& findings) {
  intake::FileIntake intake(catalog, settings, /*all_warnings=*/true, Now());
  Conversation conversation(findings);
  SW_TRY(intake.Read(path, [&](const intake::FileIntake::Step& step) {
    conversation.Hear(step.line, step.result, step.events);
  }));
  conversation.Finish();
  return absl::OkStatus();
}

absl::Status CheckValues(const std::string& path, const schema::Schema& schema,
                         Findings& findings) {
  JsonParser parser;
  return link::ReadFrameFile(path, link::TopArray::kOneValue, [&](const link::Line& line) {
    findings.OnFrame(line.number, "", line.text.size(), CheckValue(line, schema, parser));
  });
}

}  // namespace shardwire::conform
