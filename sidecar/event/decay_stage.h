#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace shardwire {

// In the order that a house passes through them.
enum class Stage : std::uint8_t {
  kAgeless,
  kLikeNew,
  kSlightly,
  kSomewhat,
  kFairly,
  kGreatly,
  kIdoc,
  kCollapsed,
  kDemolitionPending,
};

inline constexpr std::array<std::string_view, 9> kStageNames = {
    "Ageless", "LikeNew", "Slightly",  "Somewhat",         "Fairly",
    "Greatly", "IDOC",    "Collapsed", "DemolitionPending"};

constexpr std::string_view NameOf(Stage stage) {
  return kStageNames[static_cast<std::size_t>(stage)];
}

constexpr std::optional<Stage> ParseStage(std::string_view name) {
  for (std::size_t i = 0; i < kStageNames.size(); ++i) {
    if (kStageNames[i] == name) return static_cast<Stage>(i);
  }
  return std::nullopt;
}

}  // namespace shardwire
