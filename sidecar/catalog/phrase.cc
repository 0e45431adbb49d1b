#include "catalog/phrase.h"

#include <algorithm>

#include "base/status.h"
#include "config/toml_file.h"

namespace shardwire::catalog {
namespace {

// It reads both sides of every choice, so one reading meets every name.
struct Speaker {
  // Takes `rest` up to the first of `ends` that is within no braces. `ends` also has the {.
  std::string Until(std::string_view ends, int depth = 0) {
    constexpr int kDeepest = 16;
    std::string text;
    for (text += Word(ends); Take('{'); text += Word(ends)) {
      const std::string_view name = Word("=?}");
      const std::string value = value_of(name);
      const std::string shown = screen(name, value);
      const bool holds = Take('=') ? value == Word("?}") : !shown.empty() && value != "false";
      if (depth < kDeepest && Take('?')) {
        const std::string yes = Until("{|}", depth + 1);
        const std::string no = Take('|') ? Until("{}", depth + 1) : "";
        text += holds ? yes : no;
      } else {
        text += shown;
      }
      closed = Take('}') && closed;
    }
    return text;
  }

  bool Take(char sign) {
    const bool found = rest.starts_with(sign);
    if (found) rest.remove_prefix(1);
    return found;
  }
  std::string_view Word(std::string_view ends) {
    std::size_t size = rest.size();
    for (const char end : ends) size = std::min(size, rest.substr(0, size).find(end));
    const std::string_view word = rest.substr(0, size);
    rest.remove_prefix(word.size());
    return word;
  }

  std::string_view rest;
  absl::FunctionRef<std::string(std::string_view)> value_of;
  Screen screen;
  bool closed = true;
};

}  // namespace

std::string Say(std::string_view phrase, absl::FunctionRef<std::string(std::string_view)> value_of,
                Screen screen) {
  return Speaker{phrase, value_of, screen}.Until("{");
}

absl::Status CheckPhrase(std::string_view phrase, const std::vector<std::string_view>& names) {
  absl::Status status;
  const auto check = [&](std::string_view name) {
    if (std::ranges::count(names, name) == 0)
      status.Update(Invalid(config::Unknown("name in braces", name, names).message(),
                            " Only the fields in `show` can be named."));
    return std::string();
  };
  Speaker speaker{phrase, check, Unscreened};
  speaker.Until("{");
  return speaker.closed ? status : Invalid("a { has no }");
}

}  // namespace shardwire::catalog
