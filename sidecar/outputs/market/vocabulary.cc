#include "outputs/market/vocabulary.h"

#include <algorithm>

#include "base/text.h"
#include "outputs/market/words.h"
#include "store/database.h"

namespace shardwire::market {

std::int64_t Vocabulary::KeyOf(std::string_view text, Role role) {
  return store::Checksum(text, 0) ^ static_cast<int>(role);
}

LineId Vocabulary::Add(std::int64_t key, std::string_view text, Role role) {
  const auto [entry, is_new] = by_key_.try_emplace(key, values_.size());
  const LineId line = entry->second;
  if (!is_new) return line;
  Lines& by_word = role == Role::kProperty ? by_property_word_ : by_title_word_;
  const auto add = [&](std::string_view word) { by_word[Absl(word)].push_back(line); };
  role == Role::kClassName ? ForEachWordOfLine(WithItsParts(text), add)
                           : ForEachWordOfLine(text, add);
  const std::optional<double> value = role == Role::kProperty ? FirstNumber(text) : std::nullopt;
  values_.push_back(value.value_or(0));
  if (const std::string name = value ? PropertyName(text) : ""; !name.empty())
    by_property_name_[name].push_back(line);
  return line;
}

std::vector<LineId> Vocabulary::Keep(const std::vector<std::uint32_t>& uses) {
  std::vector<LineId> renumbered(values_.size());
  LineId count = 0;
  for (LineId line = 0; line < values_.size(); ++line) {
    if (uses[line] > 0) values_[renumbered[line] = count++] = values_[line];
  }
  values_.resize(count);
  absl::erase_if(by_key_, [&uses](const auto& one) { return uses[one.second] == 0; });
  for (auto& [key, line] : by_key_) line = renumbered[line];
  for (Lines* table : {&by_title_word_, &by_property_word_, &by_property_name_}) {
    for (auto& [word, lines] : *table) {
      std::erase_if(lines, [&uses](LineId line) { return uses[line] == 0; });
      for (LineId& line : lines) line = renumbered[line];
    }
    absl::erase_if(*table, [](const auto& one) { return one.second.empty(); });
  }
  return renumbered;
}

std::vector<Vocabulary::Demands> Vocabulary::Meets(const Search& search) const {
  std::vector<Demands> met(values_.size());
  Demands demand = 1;
  const auto meet = [&](const std::vector<LineId>& lines) {
    for (const LineId line : lines) met[line] |= demand;
  };
  for (const std::string& wanted : search.words) {
    for (const Lines* table : {&by_title_word_, &by_property_word_}) {
      if (search.titles_only && table == &by_property_word_) continue;
      for (const auto& [word, lines] : *table) {
        if (word[0] == wanted[0] && word.starts_with(wanted)) meet(lines);
      }
      for (const std::string& other : OtherNumbersOf(wanted)) {
        if (const auto found = table->find(other); found != table->end()) meet(found->second);
      }
    }
    demand <<= 1;
  }
  for (const Search::Bound& bound : search.bounds) {
    // A unit is part of the name, as in "1 Stone", "6 Stones" and "2.5s".
    std::vector<std::string> names = OtherNumbersOf(bound.name);
    names.insert(names.end(), {bound.name, bound.name + " s"});
    for (const std::string& name : names) {
      const auto found = by_property_name_.find(name);
      if (found == by_property_name_.end()) continue;
      for (const LineId line : found->second)
        met[line] |= values_[line] >= bound.least && values_[line] <= bound.most ? demand : 0;
    }
    demand <<= 1;
  }
  return met;
}

std::vector<Property> Vocabulary::Properties(const std::vector<std::uint32_t>& uses) const {
  std::vector<Property> all;
  for (const auto& [name, lines] : by_property_name_) {
    Property one{name};
    for (const LineId line : lines) {
      if (uses[line] == 0) continue;
      one.least = one.count == 0 ? values_[line] : std::min(one.least, values_[line]);
      one.most = one.count == 0 ? values_[line] : std::max(one.most, values_[line]);
      one.count += uses[line];
    }
    if (one.count > 0) all.push_back(std::move(one));
  }
  std::ranges::sort(all, [](const Property& a, const Property& b) {
    return std::tie(b.count, a.name) < std::tie(a.count, b.name);
  });
  return all;
}

}  // namespace shardwire::market
