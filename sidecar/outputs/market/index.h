// The items for sale, in memory: what a search needs to choose, count and sort them, and where in
// the journal each one is. For one thread at a time.
//
// A search first marks the lines that meet its demands, and then goes once over all items. A bitmap
// of items for each word would save a millisecond there, and would take twice the memory.
#pragma once

#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "event/cursor.h"
#include "json/fields.h"
#include "outputs/market/vocabulary.h"

namespace shardwire::market {

struct Hit {
  Place place;
  Position position = 0;    // Of its vendor's listing,
  std::size_t ordinal = 0;  // and in that one's `items`.
  double unit_price = 0;
};

struct Hits {
  std::size_t total = 0;
  std::vector<Hit> first;  // In order, with one more than the limit where there are more.
};

class Index {
 public:
  // `key` is <shard>/<serial>. With no listing, the vendor is gone.
  void Put(std::string_view key, Position position, const Fields& listing);
  void RemoveShard(std::string_view shard);

  Hits Find(const Search& search) const;
  std::vector<Property> Properties() const { return vocabulary_.Properties(UsesOfLines()); }

 private:
  struct Item {
    std::int64_t checksum = 0;  // It stays the same while the item does.
    double price = 0;
    std::uint32_t pieces = 1;
    std::uint32_t ordinal = 0;

    double unit_price() const { return price / pieces; }
  };
  struct Stock {
    std::vector<Item> items;
    std::vector<LineId> lines;  // Those of each item in turn, its last with kLastOfItem.
  };
  struct Vendor {
    std::string map;
    Position position = 0;
    Stock stock;
  };

  void Read(simdjson::dom::array items, std::int64_t seed);
  std::vector<std::uint32_t> UsesOfLines() const;
  void DropUnusedLines();

  absl::btree_map<std::string, Vendor> vendors_;
  Vocabulary vocabulary_;
  std::size_t lines_in_use_ = 0;  // When they were last counted.
  // What Read has read. They are kept for their memory.
  Stock read_;
  absl::flat_hash_map<std::int64_t, std::uint32_t> twins_;  // Items that are just alike.
};

}  // namespace shardwire::market
