// The different lines of text that items have, and their words and numbers. Lines repeat from item
// to item, so each is taken apart only once, and an item is only a few of their numbers.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "outputs/market/search.h"

namespace shardwire::market {

using LineId = std::uint32_t;

class Vocabulary {
 public:
  enum class Role { kTitle, kClassName, kProperty };
  // One bit for each of a search's words and bounds.
  using Demands = std::uint32_t;

  // The same in every run.
  static std::int64_t KeyOf(std::string_view text, Role role);
  LineId Add(std::int64_t key, std::string_view text, Role role);
  std::size_t size() const { return values_.size(); }
  // Forgets the lines with no use. Returns the new number of each of the others.
  std::vector<LineId> Keep(const std::vector<std::uint32_t>& uses);

  // For each line, those that it meets.
  std::vector<Demands> Meets(const Search& search) const;
  // The commonest first.
  std::vector<Property> Properties(const std::vector<std::uint32_t>& uses) const;

 private:
  using Lines = absl::flat_hash_map<std::string, std::vector<LineId>>;

  absl::flat_hash_map<std::int64_t, LineId> by_key_;
  std::vector<double> values_;  // Each line's number, if it has one.
  Lines by_title_word_;
  Lines by_property_word_;
  Lines by_property_name_;
};

}  // namespace shardwire::market
