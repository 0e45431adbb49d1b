// Text that players and operators type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace shardwire {

// Abseil, as Debian builds it, has a string_view of its own.
inline absl::string_view Absl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view Std(absl::string_view text) { return {text.data(), text.size()}; }

namespace internal {
template <typename T>
const T& Piece(const T& value) {
  return value;
}
inline absl::string_view Piece(std::string_view text) { return Absl(text); }
}  // namespace internal

// absl::StrCat that also takes std::string_view.
template <typename... Pieces>
std::string Cat(const Pieces&... pieces) {
  return absl::StrCat(internal::Piece(pieces)...);
}

// "1 frame", "2 frames".
inline std::string Counted(std::int64_t count, std::string_view noun) {
  return Cat(count, " ", noun, count == 1 ? "" : "s");
}

// Unicode lower case, one code point at a time.
std::string LowerCase(std::string_view text);

// The longest start of `text` that is valid UTF-8 of at most `max_bytes`, once bad bytes have
// become U+FFFD.
std::string ValidUtf8(std::string_view text, std::size_t max_bytes);

// Whether `text` holds a control character, a noncharacter or bad UTF-8.
bool HasUnprintable(std::string_view text);

// One line that is safe on a terminal: controls and direction marks become \uXXXX.
std::string Printable(std::string_view text);

// Each run of the same characters becomes a space.
std::string OnOneLine(std::string_view text);

std::string_view WithoutBom(std::string_view text);

// FNV-1a. It goes into checkpoints, so it must never change.
inline std::uint64_t StableHash(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001B3;
  return hash;
}

// The candidate fewest edits away, ignoring case. Empty where there are none.
std::string_view Nearest(std::string_view word, const std::vector<std::string_view>& candidates);

// Whether `text` is 1 to 64 letters, digits and characters of `punctuation`.
bool IsName(std::string_view text, std::string_view punctuation);
inline bool IsShardName(std::string_view text) { return IsName(text, "_-"); }
inline bool IsKindName(std::string_view text) { return IsName(text, "._-"); }

}  // namespace shardwire
