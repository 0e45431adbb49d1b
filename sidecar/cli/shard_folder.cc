#include "cli/shard_folder.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/built_in.h"
#include "base/status.h"
#include "os/file.h"

namespace shardwire::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kScriptPrefix = "overlay/Shardwire/";
constexpr std::string_view kConfigSource = "overlay/Shardwire.cfg";

// Shards often come from Windows, so a name that exists in another case is the one meant.
fs::path Locate(fs::path folder, const fs::path& relative) {
  for (const fs::path& name : relative) {
    fs::path found = folder / name;
    if (!fs::exists(found) && fs::is_directory(folder)) {
      for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (absl::EqualsIgnoreCase(entry.path().filename().string(), name.string())) found = entry;
      }
    }
    folder = found;
  }
  return folder;
}

// Empty where the file is missing, as in an installation that has only the built program.
std::string SourceOf(const fs::path& root, const char* path) {
  return ReadTextFile(Locate(root, path).string()).value_or("");
}

// The server's name, where the emitter fits it.
absl::StatusOr<std::string> Recognise(const fs::path& root) {
  const auto has_any = [&root](std::initializer_list<const char*> marks) {
    return std::any_of(marks.begin(), marks.end(),
                       [&](const char* mark) { return fs::exists(Locate(root, mark)); });
  };
  const auto misfit = [&root](std::string_view what, std::string_view why) {
    return Invalid(root.string(), " is ", what,
                   ". The emitter would not compile there, and the shard would not start: ", why,
                   ". --force installs it all the same");
  };
  if (has_any({"ModernUO.sln", "ModernUO.slnx", "ModernUO.dll"}))
    return misfit("ModernUO", "it has no events for deletions, and no list of vendors");
  if (has_any({"RunUO.exe", "RunUO.exe.config"}) && !has_any({"ServUO.exe", "ServUO.sln"})) {
    return misfit("RunUO",
                  "it has no Config class, no events for deletions, and no list of vendors");
  }
  const std::string events = SourceOf(root, "Server/EventSink.cs");
  for (const char* event : {"AccountLogin", "GameLogin", "ItemDeleted", "MobileDeleted"}) {
    if (events.empty() || absl::StrContains(events, event)) continue;
    return misfit("another server, such as TrueUO", Cat("its Server/EventSink.cs has no ", event));
  }

  const auto refuse = [&](std::string_view why) {
    return Invalid(root.string(), " is not a ServUO installation: ", why,
                   ". Name the folder that holds ServUO.exe, Scripts and Config");
  };
  for (const char* name : {"Scripts", "Config"}) {
    if (!fs::is_directory(Locate(root, name))) return refuse(Cat("it has no ", name, " folder"));
  }
  // The program may be renamed, or not built yet.
  if (!has_any({"ServUO.exe", "ServUO.sln", "Config/Server.cfg"}))
    return refuse("it has no ServUO.exe, ServUO.sln or Config/Server.cfg");
  const std::string houses = SourceOf(root, "Scripts/Multis/BaseHouse.cs") +
                             SourceOf(root, "Scripts/Multis/Houses/BaseHouse.cs");
  if (houses.empty()) return "ServUO";
  return absl::StrContains(houses, "NewVendorSystem") ? "ServUO, like its pub57 branch"
                                                      : "ServUO, like its master or p58-wip branch";
}

// In one step, so that a full disk leaves no half script to break the shard's compilation.
absl::Status Write(const fs::path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  const fs::path draft = Cat(path.string(), ".new");
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  if (!file) {
    absl::Status failure = SystemFailure(Cat("cannot write ", path.string()));
    std::error_code ignored;
    fs::remove(draft, ignored);
    return failure;
  }
  // The config may hold a token, so a file keeps the rights that it was given.
  if (fs::exists(path)) fs::permissions(draft, fs::status(path).permissions());
  return PutInPlace(draft.string(), path.string());
}

// Renamed, not deleted: an operator may have written or edited the file.
absl::Status RetireStaleScripts(const fs::path& folder, const std::set<fs::path>& current) {
  const std::set<fs::path> present(fs::recursive_directory_iterator(folder), {});
  for (const fs::path& path : present) {
    if (current.contains(path) || !fs::is_regular_file(path) ||
        !absl::EqualsIgnoreCase(path.extension().string(), ".cs"))
      continue;
    SW_ASSIGN(const std::string text, ReadTextFile(path.string()));
    if (!absl::StrContains(text, "namespace Shardwire")) continue;
    fs::rename(path, Cat(path.string(), ".old"));
    std::cout << "Added .old to " << Printable(path.string()) << ": it is not in this version.\n";
  }
  return absl::OkStatus();
}

absl::Status InstallScripts(const fs::path& folder) {
  std::set<fs::path> written;
  for (const BuiltInFile& file : BuiltInFiles()) {
    if (!file.path.starts_with(kScriptPrefix)) continue;
    const fs::path path = Locate(folder, file.path.substr(kScriptPrefix.size()));
    SW_TRY(Write(path, file.text));
    written.insert(path);
  }
  std::cout << "Wrote " << written.size() << " scripts to " << Printable(folder.string()) << ".\n";
  return RetireStaleScripts(folder, written);
}

// ServUO takes a key in any case, and with an @ before it.
bool SetsKey(const std::string& line, const std::string& key) {
  const absl::string_view name = absl::string_view(line).substr(0, line.find('='));
  return name.size() < line.size() &&
         absl::EqualsIgnoreCase(absl::StripPrefix(absl::StripAsciiWhitespace(name), "@"), key);
}

absl::Status InstallConfig(const fs::path& path, const std::map<std::string, std::string>& values) {
  const bool is_new = !fs::exists(path);
  SW_ASSIGN(const std::string old,
            is_new ? Cat(FindBuiltIn(kConfigSource).value()) : ReadTextFile(path.string()));
  const char* const end_of_line = absl::StrContains(old, "\r\n") ? "\r" : "";
  std::vector<std::string> lines = absl::StrSplit(absl::StripSuffix(old, "\n"), '\n');
  for (const auto& entry : values) {
    const auto sets_it = [&entry](const std::string& line) { return SetsKey(line, entry.first); };
    const std::string line = Cat(entry.first, "=", entry.second, end_of_line);
    if (std::ranges::none_of(lines, sets_it)) lines.push_back(line);
    std::ranges::replace_if(lines, sets_it, line);
  }
  const std::string text = absl::StrJoin(lines, "\n") + "\n";
  const bool is_kept = !is_new && (values.empty() || text == old);
  if (!is_kept) SW_TRY(Write(path, text));
  std::cout << (is_kept ? "Kept " : "Wrote ") << Printable(path.string()) << ".\n";
  return absl::OkStatus();
}

// An operator's own scripts in that folder stay, and so does the config, which may hold a token.
absl::Status RemoveScripts(const fs::path& folder) {
  std::size_t removed = 0;
  for (const BuiltInFile& file : BuiltInFiles()) {
    if (file.path.starts_with(kScriptPrefix) &&
        fs::remove(Locate(folder, file.path.substr(kScriptPrefix.size()))))
      ++removed;
  }
  if (fs::is_directory(folder)) SW_TRY(RetireStaleScripts(folder, {}));
  std::error_code not_empty;
  fs::remove(Locate(folder, "Link"), not_empty);
  fs::remove(folder, not_empty);
  if (removed == 0) {
    std::cout << "The emitter is not installed in " << Printable(folder.string()) << ".\n";
    return absl::OkStatus();
  }
  std::cout << "Removed " << removed << " scripts from " << Printable(folder.string())
            << ". Config/Shardwire.cfg stays, and does nothing alone.\nNext: restart the shard. If "
               "it does not compile its scripts as it starts, build them first.\n";
  return absl::OkStatus();
}

absl::Status CatchingFileErrors(absl::FunctionRef<absl::Status()> body) {
  try {
    return body();
  } catch (const fs::filesystem_error& error) {
    return Failure("cannot install to ", error.path1().string(), ": ", error.code().message());
  }
}

}  // namespace

absl::Status CheckServer(const std::string& folder, bool force) {
  return CatchingFileErrors([&] {
    if (!fs::is_directory(folder))
      return Invalid(folder, " is not a ServUO installation: there is no such folder");
    const absl::StatusOr<std::string> server = Recognise(folder);
    if (!force) SW_TRY(server.status());
    std::cout << (server.ok() ? Cat("This is ", *server)
                              : "The emitter may not fit this server; `install-overlay --remove` "
                                "takes it out again")
              << ".\n";
    return absl::OkStatus();
  });
}

// The config comes first, since scripts with none would send under the wrong name.
absl::Status InstallEmitter(const std::string& folder,
                            const std::map<std::string, std::string>& values) {
  return CatchingFileErrors([&] {
    SW_TRY(InstallConfig(Locate(folder, "Config/Shardwire.cfg"), values));
    return InstallScripts(Locate(folder, "Scripts/Custom/Shardwire"));
  });
}

absl::Status RemoveEmitter(const std::string& folder) {
  return CatchingFileErrors([&] {
    if (!fs::is_directory(Locate(folder, "Scripts")))
      return Invalid(folder, " is not a ServUO installation: it has no Scripts folder");
    return RemoveScripts(Locate(folder, "Scripts/Custom/Shardwire"));
  });
}

std::string ConfigValue(const std::string& folder, const char* file, const std::string& key) {
  std::string value;
  CatchingFileErrors([&] {
    const std::vector<std::string> lines = absl::StrSplit(SourceOf(folder, file), '\n');
    for (const std::string& line : lines) {
      if (SetsKey(line, key)) value = line.substr(line.find('=') + 1);
    }
    return absl::OkStatus();
  }).IgnoreError();
  absl::StripAsciiWhitespace(&value);
  return value;
}

}  // namespace shardwire::cli
