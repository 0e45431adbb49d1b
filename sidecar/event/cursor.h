#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace shardwire {

// Events are numbered from 1 in the journal's order. 0 is the place before the first.
using Position = std::int64_t;

// Random, and new at each start, so that a wiped or restored journal never repeats an id.
using Epoch = std::uint64_t;
// These bits are those of the journal's id, so that it can tell its lost events from another's.
inline constexpr Epoch kJournalBits = 0xFFFF'FF00'0000'0000;

// An event's id, which is also the place just after that event.
struct Cursor {
  Epoch epoch = 0;
  Position position = 0;

  static std::optional<Cursor> Parse(std::string_view text);
  // What the text of each cursor of that epoch starts with.
  static std::string Prefix(Epoch epoch);
  std::string ToString() const;
  bool operator==(const Cursor&) const = default;
};

}  // namespace shardwire
