#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace shardwire::market {

enum class Sort { kPrice, kPriceDown, kUnitPrice };

// A place in a sorted result. It holds while other items come and go, and across a rebuild.
struct Place {
  double value = 0;
  std::int64_t item = 0;

  auto operator<=>(const Place&) const = default;  // NOLINT(modernize-use-nullptr)
};

// An empty filter matches all.
struct Search {
  struct Bound {
    std::string name;  // Of a property.
    double least = std::numeric_limits<double>::lowest();
    double most = std::numeric_limits<double>::max();
  };

  std::vector<std::string> words;  // Folded.
  bool titles_only = false;
  std::vector<Bound> bounds;
  std::string shard;
  std::string map;
  double min_price = 0;
  double max_price = std::numeric_limits<double>::max();
  Sort sort{};
  std::size_t limit = 0;
  std::optional<Place> after;
};

struct Property {
  std::string name;
  std::uint64_t count = 0;  // Of its lines, in all items.
  double least = 0;
  double most = 0;
};

struct Found {
  std::size_t total = 0;
  std::vector<std::string> items;  // As JSON.
  std::optional<Place> next;
};

}  // namespace shardwire::market
