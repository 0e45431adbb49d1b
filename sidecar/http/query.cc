#include "http/query.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/status.h"

namespace shardwire::http {
namespace {

absl::StatusOr<std::string> Decode(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const std::string_view digits = text.substr(i + 1, 2);
    const char* end = digits.data() + digits.size();
    unsigned char byte = 0;
    if (digits.size() != 2 || std::from_chars(digits.data(), end, byte, 16).ptr != end) {
      return Invalid("\"", text, "\" has a % that two hex digits do not follow");
    }
    decoded += static_cast<char>(byte);
    i += 2;
  }
  return decoded;
}

}  // namespace

absl::StatusOr<Query> ParseQuery(std::string_view text, const std::vector<std::string_view>& known,
                                 Lists* lists) {
  Query query;
  for (const absl::string_view pair : absl::StrSplit(Absl(text), '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(pair, absl::MaxSplits('=', 1));
    SW_ASSIGN(const std::string name, Decode(parts.first));
    SW_ASSIGN(std::string value, Decode(parts.second));
    if (std::find(known.begin(), known.end(), name) == known.end()) {
      return Invalid("unknown parameter \"", name, "\"; the nearest is ", Nearest(name, known));
    }
    if (lists != nullptr && lists->contains(name)) {
      if (!value.empty()) (*lists)[name].push_back(std::move(value));
    } else if (!query.emplace(name, std::move(value)).second) {
      return Invalid(name, " is given twice");
    }
  }
  return query;
}

std::string Escaped(std::string_view value) {
  std::string escaped;
  for (const unsigned char c : value) {
    if (absl::ascii_isalnum(c)) {
      escaped.push_back(static_cast<char>(c));
    } else {
      absl::StrAppend(&escaped, "%", absl::Hex(c, absl::kZeroPad2));
    }
  }
  return escaped;
}

}  // namespace shardwire::http
