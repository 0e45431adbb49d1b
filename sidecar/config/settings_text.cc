#include "config/settings_text.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "config/settings.h"
#include "json/writer.h"

namespace shardwire::config {
namespace {

std::string AsToml(std::string_view value) {
  // An id may be too long for TOML's numbers, or start with a zero.
  const bool is_number = !value.empty() && value.size() < 10 &&
                         (value.size() == 1 || !value.starts_with('0')) &&
                         value.find_first_not_of("-0123456789") == std::string_view::npos;
  return is_number || value == "true" || value == "false" ? std::string(value) : JsonString(value);
}

std::string Squeezed(const std::string& line) {
  return absl::StrReplaceAll(line, {{" ", ""}, {"\t", ""}, {"\r", ""}, {"\"", ""}});
}

}  // namespace

std::string SettingsTemplate() {
  std::string text = "# The settings of shardwire. A line that begins with # shows a default.\n";
  std::string table;
  for (const SettingInfo& info : ListSettings()) {
    const std::size_t dot = info.key.rfind('.');
    if (dot != std::string_view::npos && info.key.substr(0, dot) != table) {
      table = info.key.substr(0, dot);
      text += Cat("\n[", table, "]");
    }
    text += Cat("\n# ", info.help, "\n#", info.key.substr(dot + 1), " = ",
                AsToml(info.default_value), "\n");
  }
  return text +
         "\n[kafka.properties]\n# Any librdkafka property. A value may be ${env:NAME} or "
         "${file:PATH}.\n"
         "#\"compression.type\" = \"none\"\n"
         "\n# A website that takes notices. Both values may be ${env:NAME} or ${file:PATH}.\n"
         "#[webhooks.website]\n#url = \"https://example.org/shardwire.php\"\n"
         "#secret = \"${env:WEBSITE_SECRET}\"\n"
         "\n# A Discord channel that is told when a shard is down, and when it is back.\n"
         "#[webhooks.discord]\n#url = \"${env:DISCORD_URL}\"\n#format = \"discord\"\n";
}

std::string WithSetting(std::string_view text, std::string_view key, std::string_view value) {
  constexpr std::string_view kProperties = "kafka.properties.";
  const std::size_t dot = key.starts_with(kProperties) ? kProperties.size() - 1 : key.rfind('.');
  const std::string header = dot == std::string_view::npos ? "" : Cat("[", key.substr(0, dot), "]");
  const std::string_view name = key.substr(dot + 1);
  const char* const end_of_line = text.find("\r\n") == std::string_view::npos ? "" : "\r";
  const std::string entry =
      Cat(IsName(name, "_-") ? Cat(name) : JsonString(name), " = ", AsToml(value), end_of_line);

  std::vector<std::string> lines = absl::StrSplit(Absl(text), '\n');
  const auto find = [](auto from, auto to, const std::string& start) {
    return std::find_if(from, to,
                        [&](const std::string& line) { return Squeezed(line).starts_with(start); });
  };
  auto first = header.empty() ? lines.begin() : find(lines.begin(), lines.end(), header);
  if (first == lines.end())
    return Cat(text, end_of_line, "\n", header, end_of_line, "\n", entry, "\n");
  if (!header.empty()) ++first;
  const auto last = find(first, lines.end(), "[");
  auto place = find(first, last, Cat(name, "="));
  if (place == last) place = find(first, last, Cat("#", name, "="));
  if (place == last) place = lines.emplace(first);
  *place = entry;
  return absl::StrJoin(lines, "\n");
}

}  // namespace shardwire::config
