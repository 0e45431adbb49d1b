#include "outputs/market/words.h"

#include <re2/re2.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace shardwire::market {
namespace {

constexpr std::size_t kWindow = 4;  // Characters.

constexpr char kBetweenCharacters = '|';

bool IsUnspaced(utf8proc_int32_t point) {
  // Hangul letters, radicals to kana to ideographs, Hangul syllables, and the later additions.
  constexpr std::array<std::pair<int, int>, 6> kBlocks = {{{0x1100, 0x11FF},
                                                           {0x2E80, 0x9FFF},
                                                           {0xAC00, 0xD7FF},
                                                           {0xF900, 0xFAFF},
                                                           {0xFF66, 0xFFDC},
                                                           {0x20000, 0x3FFFF}}};
  return std::ranges::any_of(kBlocks, [point](const auto& block) {
    return point >= block.first && point <= block.second;
  });
}

bool IsLetter(utf8proc_int32_t point) {
  const utf8proc_category_t category = utf8proc_category(point);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

std::string SpellingOf(utf8proc_int32_t point) {
  // Unicode does not take these apart.
  constexpr std::array<std::pair<char32_t, std::string_view>, 10> kLetters = {{{U'ł', "l"},
                                                                               {U'ø', "o"},
                                                                               {U'ı', "i"},
                                                                               {U'đ', "d"},
                                                                               {U'ð', "d"},
                                                                               {U'ħ', "h"},
                                                                               {U'ŧ', "t"},
                                                                               {U'æ', "ae"},
                                                                               {U'œ', "oe"},
                                                                               {U'þ', "th"}}};
  for (const auto& [letter, spelling] : kLetters) {
    if (static_cast<char32_t>(point) == letter) return std::string(spelling);
  }
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(IsLetter(point) ? point : ' ', bytes.data());
  return {bytes.begin(), bytes.begin() + size};
}

bool SeparatesThousands(std::string_view text, std::size_t at) {
  const auto is_digit = [text](std::size_t i) {
    return i < text.size() && absl::ascii_isdigit(text[i]);
  };
  return text[at] == ',' && is_digit(at - 1) && is_digit(at + 1) && is_digit(at + 2) &&
         is_digit(at + 3) && !is_digit(at + 4);
}

// A space ends each run of letters and digits. In an unspaced run, kBetweenCharacters stands before
// each character.
std::string Folded(std::string_view text) {
  constexpr auto kFold = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                                        UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK);
  std::string folded;
  folded.reserve(text.size());
  bool was_unspaced = false;
  for (std::size_t at = 0; at < text.size();) {
    if (absl::ascii_isascii(text[at])) {
      if (std::exchange(was_unspaced, false)) folded += ' ';
      if (!SeparatesThousands(text, at))
        folded += absl::ascii_isalnum(text[at]) ? absl::ascii_tolower(text[at]) : ' ';
      ++at;
      continue;
    }
    utf8proc_int32_t point = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[at]),
                                       static_cast<utf8proc_ssize_t>(text.size() - at), &point);
    at += std::max<utf8proc_ssize_t>(size, 1);
    std::array<utf8proc_int32_t, 32> parts{};  // No character has more than 18.
    const auto count =
        utf8proc_decompose_char(size > 0 ? point : ' ', parts.data(), parts.size(), kFold, nullptr);
    if (count <= 0) continue;
    const bool is_unspaced = IsUnspaced(point) && IsLetter(parts[0]);
    if (std::exchange(was_unspaced, is_unspaced) != is_unspaced) folded += ' ';
    if (is_unspaced) folded += kBetweenCharacters;
    for (const utf8proc_int32_t part : std::span(parts).first(count)) folded += SpellingOf(part);
  }
  return folded;
}

void ForEachWord(std::string_view text, std::size_t stride,
                 absl::FunctionRef<void(std::string_view)> visit) {
  const std::string folded = Folded(text);
  for (const absl::string_view run : absl::StrSplit(folded, ' ', absl::SkipEmpty())) {
    if (run.front() != kBetweenCharacters) {
      visit(Std(run));
      continue;
    }
    const std::vector<absl::string_view> all =
        absl::StrSplit(run, kBetweenCharacters, absl::SkipEmpty());
    for (std::size_t i = 0; i < all.size(); i += stride)
      visit(absl::StrJoin(std::span(all).subspan(i, std::min(kWindow, all.size() - i)), ""));
  }
}

const RE2& NumberPattern() {
  static const RE2 kPattern(R"((?:(?:^|[^\pL\d])([-−]))?(\d+(?:,\d{3})*(?:\.\d+)?))");
  return kPattern;
}

}  // namespace

std::vector<std::string> FoldedWords(std::string_view text) {
  std::string folded = Folded(text);
  std::erase(folded, kBetweenCharacters);
  return absl::StrSplit(folded, ' ', absl::SkipEmpty());
}

void ForEachWordOfLine(std::string_view line, absl::FunctionRef<void(std::string_view)> visit) {
  ForEachWord(line, 1, visit);
  if (line.find('\'') != std::string_view::npos || line.find("’") != std::string_view::npos)
    ForEachWord(absl::StrReplaceAll(Absl(line), {{"'", ""}, {"’", ""}}), 1, visit);
}

std::vector<std::string> WordsOfQuery(std::string_view query) {
  static const RE2 kPossessive(R"((\pL)['’ʼ][sS](\PL|$))");
  std::string plain = ValidUtf8(query, SIZE_MAX);
  RE2::GlobalReplace(&plain, kPossessive, R"(\1\2)");
  std::set<std::string> words;
  ForEachWord(plain, kWindow, [&words](std::string_view word) { words.emplace(word); });
  return {words.begin(), words.end()};
}

std::string WithItsParts(std::string_view class_name) {
  static const RE2 kJoint(R"((\p{Ll})(\p{Lu}|\d))");
  static const RE2 kAfterCapitals(R"((\p{Lu})(\p{Lu}\p{Ll}))");
  std::string parts(class_name);
  RE2::GlobalReplace(&parts, kAfterCapitals, R"(\1 \2)");
  RE2::GlobalReplace(&parts, kJoint, R"(\1 \2)");
  return Cat(class_name, " ", parts);
}

// A stemmer would miss "knives" and "staves", and would take "mining" for "mine".
std::vector<std::string> OtherNumbersOf(const std::string& word) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kEndings = {
      {{"s", ""},
       {"ses", "s"},
       {"xes", "x"},
       {"zes", "z"},
       {"hes", "h"},
       {"oes", "o"},
       {"ies", "y"},
       {"ves", "f"},
       {"ves", "fe"},
       {"ves", "ff"},
       {"men", "man"},
       {"teeth", "tooth"},
       {"feet", "foot"},
       {"mice", "mouse"}}};
  std::vector<std::string> others;
  for (const auto& [plural, singular] : kEndings) {
    for (const auto& [from, to] : {std::pair(plural, singular), std::pair(singular, plural)}) {
      if (word.size() >= 3 && word.ends_with(from))
        others.push_back(Cat(word.substr(0, word.size() - from.size()), to));
    }
  }
  return others;
}

std::string PropertyName(std::string_view line) {
  std::string text = ValidUtf8(line, SIZE_MAX);
  RE2::GlobalReplace(&text, NumberPattern(), " ");
  return absl::StrJoin(FoldedWords(text), " ");
}

std::optional<double> FirstNumber(std::string_view line) {
  std::string sign;
  std::string digits;
  double value = 0;
  if (!RE2::PartialMatch({line.data(), line.size()}, NumberPattern(), &sign, &digits) ||
      !absl::SimpleAtod(absl::StrReplaceAll(digits, {{",", ""}}), &value) || !std::isfinite(value))
    return std::nullopt;
  return sign.empty() ? value : -value;
}

}  // namespace shardwire::market
