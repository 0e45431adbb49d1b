#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace shardwire::schema {

// Finds a name's position in a fixed list. It is asked once for each member of a frame, so a short
// list is hashed on a few bytes only. The schema fills it: input cannot lengthen a probe.
class NameTable {
 public:
  static constexpr std::size_t kAbsent = SIZE_MAX;

  NameTable() = default;
  explicit NameTable(std::vector<std::string_view> names)
      : names_(std::move(names)), slots_(std::bit_ceil(names_.size() * 4), kAbsent) {
    for (std::size_t i = 0; i < names_.size(); ++i) slots_[SlotFor(names_[i])] = i;
  }

  std::size_t Find(std::string_view name) const {
    return names_.empty() ? kAbsent : slots_[SlotFor(name)];
  }
  const std::vector<std::string_view>& names() const { return names_; }

 private:
  std::size_t SlotFor(std::string_view name) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = Hash(name) & mask;
    while (slots_[slot] != kAbsent && names_[slots_[slot]] != name) slot = (slot + 1) & mask;
    return slot;
  }

  std::size_t Hash(std::string_view name) const {
    constexpr std::size_t kShortList = 32;
    if (names_.size() > kShortList || name.empty()) return std::hash<std::string_view>()(name);
    const auto byte = [](char c) -> std::size_t { return static_cast<unsigned char>(c); };
    return name.size() * 37 + byte(name.front()) * 11 + byte(name.back()) * 4;
  }

  std::vector<std::string_view> names_;
  std::vector<std::size_t> slots_;
};

}  // namespace shardwire::schema
