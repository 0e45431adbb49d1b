// How text becomes the words and numbers that a search goes by.
//
// Words have no case and no accents. Chinese, Japanese and Korean do not set their words apart, so
// a run of those is kept as the few characters from each place on.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"

namespace shardwire::market {

// The runs of letters and digits, in order.
std::vector<std::string> FoldedWords(std::string_view text);

void ForEachWordOfLine(std::string_view line, absl::FunctionRef<void(std::string_view)> visit);
// Sorted, with no repeats.
std::vector<std::string> WordsOfQuery(std::string_view query);

// "PowerScroll" gives "PowerScroll Power Scroll".
std::string WithItsParts(std::string_view class_name);

// What may be its English singular or plural. Most are no words at all, and so find nothing.
std::vector<std::string> OtherNumbersOf(const std::string& word);

// The line less its numbers and signs.
std::string PropertyName(std::string_view line);
std::optional<double> FirstNumber(std::string_view line);

}  // namespace shardwire::market
