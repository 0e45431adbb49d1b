#include "base/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/limits.h"

namespace shardwire {
namespace {

constexpr utf8proc_int32_t kBadByte = -1;
constexpr utf8proc_int32_t kReplacement = 0xFFFD;

utf8proc_int32_t TakeCodePoint(std::string_view& text) {
  utf8proc_int32_t point = kBadByte;
  const utf8proc_ssize_t size =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &point);
  text.remove_prefix(size > 0 ? size : 1);
  return size > 0 ? point : kBadByte;
}

void AppendCodePoint(std::string& out, utf8proc_int32_t point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(point == kBadByte ? kReplacement : point, bytes.data());
  out.append(reinterpret_cast<const char*>(bytes.data()), size);
}

bool IsControl(utf8proc_int32_t point) {
  return (point >= 0 && point < 0x20) || (point >= 0x7F && point <= 0x9F);
}

bool IsNoncharacter(utf8proc_int32_t point) {
  return (point >= 0xFDD0 && point <= 0xFDEF) || (point & 0xFFFE) == 0xFFFE;
}

bool BreaksOrTurnsLine(utf8proc_int32_t point) {
  return (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
}

bool IsPlainAscii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const bool same = absl::ascii_tolower(letter) == absl::ascii_tolower(b[j]);
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

std::string LowerCase(std::string_view text) {
  if (IsPlainAscii(text)) return absl::AsciiStrToLower(Absl(text));
  std::string lower;
  while (!text.empty()) AppendCodePoint(lower, utf8proc_tolower(TakeCodePoint(text)));
  return lower;
}

std::string ValidUtf8(std::string_view text, std::size_t max_bytes) {
  if (IsPlainAscii(text.substr(0, max_bytes))) return std::string(text.substr(0, max_bytes));
  std::string valid;
  while (!text.empty()) {
    const std::size_t before = valid.size();
    AppendCodePoint(valid, TakeCodePoint(text));
    if (valid.size() > max_bytes) {
      valid.resize(before);
      break;
    }
  }
  return valid;
}

bool HasUnprintable(std::string_view text) {
  if (IsPlainAscii(text)) return false;
  while (!text.empty()) {
    const utf8proc_int32_t point = TakeCodePoint(text);
    if (point == kBadByte || IsControl(point) || IsNoncharacter(point)) return true;
  }
  return false;
}

std::string Printable(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const utf8proc_int32_t point = TakeCodePoint(text);
    if (IsControl(point) || BreaksOrTurnsLine(point)) {
      absl::StrAppendFormat(&line, "\\u%04x", point);
    } else {
      AppendCodePoint(line, point);
    }
  }
  return line;
}

std::string OnOneLine(std::string_view text) {
  if (IsPlainAscii(text)) return std::string(text);
  std::string line;
  while (!text.empty()) {
    const utf8proc_int32_t point = TakeCodePoint(text);
    if (!IsControl(point) && !BreaksOrTurnsLine(point)) {
      AppendCodePoint(line, point);
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return line;
}

std::string_view WithoutBom(std::string_view text) {
  constexpr std::string_view kBom = "\xEF\xBB\xBF";
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

std::string_view Nearest(std::string_view word, const std::vector<std::string_view>& candidates) {
  std::string_view nearest;
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  for (const std::string_view candidate : candidates) {
    const std::size_t edits = EditDistance(word.substr(0, 2 * kMaxNameBytes), candidate);
    if (edits < fewest) {
      fewest = edits;
      nearest = candidate;
    }
  }
  return nearest;
}

bool IsName(std::string_view text, std::string_view punctuation) {
  return !text.empty() && text.size() <= kMaxNameBytes &&
         std::all_of(text.begin(), text.end(), [punctuation](char c) {
           return absl::ascii_isalnum(c) || punctuation.find(c) != std::string_view::npos;
         });
}

}  // namespace shardwire
