#include "config/toml_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status.h"

namespace shardwire::config {
namespace {

constexpr std::string_view kUseSingleQuotes = "put a Windows path in single quotes";

using EntriesByPlace = std::multimap<toml::source_position, TomlEntry>;

std::string AsText(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* array = node.as_array()) {
    return absl::StrJoin(
        *array, ",", [](std::string* out, const toml::node& item) { out->append(AsText(item)); });
  }
  std::ostringstream text;
  text << toml::node_view<const toml::node>(node);
  return text.str();
}

void Flatten(const toml::table& table, std::vector<std::string>& path, std::string_view file,
             EntriesByPlace& entries) {
  for (const auto& [key, node] : table) {
    path.emplace_back(key.str());
    const toml::table* inner = node.as_table();
    if (inner != nullptr && !inner->empty()) {
      Flatten(*inner, path, file, entries);
    } else {
      const toml::source_position at = node.source().begin;
      entries.emplace(at, TomlEntry{path, AsText(node), Cat(file, ":", at.line), inner != nullptr});
    }
    path.pop_back();
  }
}

}  // namespace

absl::StatusOr<std::vector<TomlEntry>> ParseToml(std::string_view text, std::string_view file) {
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    // The parser quotes what it saw, or a number that it cannot hold. Either may be a secret.
    std::string why(error.description());
    why = why.substr(0, why.find(", saw "));
    if (const std::size_t number = why.find(": '"); number != std::string::npos)
      why = why.substr(0, number) + ": put the value in quotes";
    const std::vector<absl::string_view> lines = absl::StrSplit(Absl(text), '\n');
    const std::size_t at = error.source().begin.line - 1;
    if ((why.find("parsing string") != std::string::npos ||
         why.find("parsing unicode") != std::string::npos) &&
        at < lines.size() && absl::StrContains(lines[at], '\\'))
      why += Cat("; ", kUseSingleQuotes);
    if (why.find("value type") != std::string::npos) why += "; put a text in quotes";
    return Invalid(file, ":", error.source().begin.line, ": ", why);
  }
  EntriesByPlace by_place;
  std::vector<std::string> path;
  Flatten(root, path, file, by_place);
  std::vector<TomlEntry> entries;
  for (auto& [at, entry] : by_place) entries.push_back(std::move(entry));
  return entries;
}

absl::Status CheckPath(std::string_view path) {
  if (std::ranges::none_of(path, absl::ascii_iscntrl)) return absl::OkStatus();
  return Invalid(
      "the path holds a control character, since \\t or \\n between double quotes is one; ",
      kUseSingleQuotes);
}

absl::StatusOr<bool> ParseBool(std::string_view text) {
  bool flag = false;
  if (absl::SimpleAtob(Absl(text), &flag)) return flag;
  return Invalid("\"", text, "\" is neither true nor false");
}

absl::StatusOr<int> ParseInteger(std::string_view text, int least, int most) {
  int number = 0;
  if (absl::SimpleAtoi(Absl(text), &number) && number >= least && number <= most) return number;
  return Invalid("\"", text, "\" is not a whole number from ", least, " to ", most);
}

absl::Status Unknown(std::string_view what, std::string_view word,
                     const std::vector<std::string_view>& known) {
  return Invalid("unknown ", what, " \"", word, "\"; did you mean \"", Nearest(word, known), "\"?");
}

}  // namespace shardwire::config
