#include "event/cursor.h"

#include <charconv>

#include "absl/strings/str_cat.h"

namespace shardwire {

std::optional<Cursor> Cursor::Parse(std::string_view text) {
  constexpr std::size_t kEpochDigits = 16;
  if (text.size() < kEpochDigits + 2) return std::nullopt;
  Cursor cursor;
  std::from_chars(text.data(), text.data() + kEpochDigits, cursor.epoch, 16);
  std::from_chars(text.data() + kEpochDigits + 1, text.data() + text.size(), cursor.position);
  if (cursor.position < 0 || cursor.ToString() != text) return std::nullopt;
  return cursor;
}

std::string Cursor::Prefix(Epoch epoch) {
  return absl::StrCat(absl::Hex(epoch, absl::kZeroPad16), "-");
}

std::string Cursor::ToString() const { return absl::StrCat(Prefix(epoch), position); }

}  // namespace shardwire
