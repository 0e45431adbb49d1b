#include "outputs/market/index.h"

#include <algorithm>
#include <bit>
#include <span>

#include "absl/strings/match.h"
#include "outputs/market/listing.h"
#include "store/database.h"

namespace shardwire::market {
namespace {

using Role = Vocabulary::Role;

constexpr std::size_t kMaxVendors = 500'000;
constexpr std::size_t kFewLines = 20'000;
constexpr LineId kLastOfItem = 1U << 31;

std::int64_t Mixed(std::int64_t sum, std::int64_t more) {
  return static_cast<std::int64_t>(
      std::rotl(static_cast<std::uint64_t>(sum ^ more) * 0x9E3779B97F4A7C15, 29));
}

// What each item meets, with all its lines together.
void Gather(const std::vector<LineId>& lines, const std::vector<Vocabulary::Demands>& meets,
            std::vector<Vocabulary::Demands>& met) {
  Vocabulary::Demands* item = met.data();
  Vocabulary::Demands so_far = 0;
  for (const LineId line : lines) {
    *item = so_far |= meets[line & ~kLastOfItem];
    const LineId is_last = line / kLastOfItem;
    item += is_last;
    so_far &= is_last - 1;
  }
}

}  // namespace

void Index::Put(std::string_view key, Position position, const Fields& listing) {
  const auto items = listing && IsListed(listing) ? listing.Find("items") : std::nullopt;
  const bool has_room = vendors_.size() < kMaxVendors || vendors_.contains(Absl(key));
  read_.items.clear();
  if (items && items->is_array() && has_room)
    Read(items->get_array().value_unsafe(), store::Checksum(key, 0));
  if (read_.items.empty()) {
    vendors_.erase(Absl(key));
    return;
  }
  vendors_[Absl(key)] = {Cat(listing.Text("map")), position, read_};
  if (vocabulary_.size() > 2 * lines_in_use_ + kFewLines) DropUnusedLines();
}

void Index::RemoveShard(std::string_view shard) {
  absl::erase_if(vendors_, [start = Cat(shard, "/")](const auto& one) {
    return one.first.starts_with(start);
  });
}

void Index::Read(simdjson::dom::array items, std::int64_t seed) {
  read_.lines.clear();
  twins_.clear();
  std::uint32_t count = 0;
  for (const simdjson::dom::element element : items) {
    const Ware ware(element);
    const std::uint32_t ordinal = count++;
    if (!ware.price) continue;
    Item item{.checksum = Mixed(Mixed(store::Checksum(ware.serial, 0), seed), *ware.price),
              .price = static_cast<double>(*ware.price),
              .pieces = ware.Pieces(),
              .ordinal = ordinal};
    const auto add = [&](std::string_view text, Role role) {
      const std::int64_t key = Vocabulary::KeyOf(text, role);
      read_.lines.push_back(vocabulary_.Add(key, text, role));
      item.checksum = Mixed(item.checksum, key);
    };
    add(ware.title, Role::kTitle);
    if (!ware.name.empty()) add(ware.name, Role::kClassName);
    if (!ware.description.empty()) add(ware.description, Role::kTitle);
    ware.ForEachProperty([&add](std::string_view line) { add(line, Role::kProperty); });
    ware.ForEachHeld([&add](const Fields& held) { add(held.Text("title"), Role::kTitle); });
    read_.lines.back() |= kLastOfItem;
    item.checksum = Mixed(item.checksum, twins_[item.checksum]++);
    read_.items.push_back(item);
  }
}

std::vector<std::uint32_t> Index::UsesOfLines() const {
  std::vector<std::uint32_t> uses(vocabulary_.size());
  for (const auto& [key, vendor] : vendors_) {
    for (const LineId line : vendor.stock.lines) ++uses[line & ~kLastOfItem];
  }
  return uses;
}

void Index::DropUnusedLines() {
  const std::vector<LineId> renumbered = vocabulary_.Keep(UsesOfLines());
  for (auto& [key, vendor] : vendors_) {
    for (LineId& line : vendor.stock.lines)
      line = renumbered[line & ~kLastOfItem] | (line & kLastOfItem);
  }
  lines_in_use_ = vocabulary_.size();
}

Hits Index::Find(const Search& search) const {
  const Vocabulary::Demands all = (1U << (search.words.size() + search.bounds.size())) - 1;
  const std::vector<Vocabulary::Demands> meets =
      all == 0 ? std::vector<Vocabulary::Demands>() : vocabulary_.Meets(search);
  const std::string start = search.shard.empty() ? "" : search.shard + "/";
  std::size_t total = 0;
  std::vector<Hit> best;
  std::vector<Vocabulary::Demands> met;
  std::vector<const Item*> fitting;
  const double least = search.min_price;
  const double most = search.max_price;
  const bool by_unit = search.sort == Sort::kUnitPrice;
  const double sign = search.sort == Sort::kPriceDown ? -1 : 1;
  Place too_late{std::numeric_limits<double>::infinity()};  // The page is full before it.
  const auto keep_best = [&] {
    if (best.size() <= search.limit + 1) return;
    const auto first_too_late = best.begin() + static_cast<std::ptrdiff_t>(search.limit) + 1;
    std::ranges::nth_element(best, first_too_late, {}, &Hit::place);
    too_late = first_too_late->place;
    best.erase(first_too_late, best.end());
  };
  for (const auto& [key, vendor] : vendors_) {
    if (!key.starts_with(start) ||
        (!search.map.empty() && !absl::EqualsIgnoreCase(vendor.map, search.map)))
      continue;
    const std::vector<Item>& items = vendor.stock.items;
    met.resize(std::max(met.size(), items.size()));
    if (all != 0) Gather(vendor.stock.lines, meets, met);
    // Those that fit are picked with no branch, which would often be foreseen wrongly.
    fitting.resize(met.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      fitting[count] = &items[i];
      count += static_cast<int>(met[i] == all) & static_cast<int>(items[i].price >= least) &
               static_cast<int>(items[i].price <= most);
    }
    total += count;
    for (const Item* item : std::span(fitting).first(count)) {
      const double value = by_unit ? item->unit_price() : sign * item->price;
      if (value > too_late.value) continue;
      const Place place{value, item->checksum};
      if (place > too_late || place <= search.after) continue;
      best.push_back({place, vendor.position, item->ordinal, item->unit_price()});
      if (best.size() > 2 * search.limit + 64) keep_best();
    }
  }
  keep_best();
  std::ranges::sort(best, {}, &Hit::place);
  return {total, std::move(best)};
}

}  // namespace shardwire::market
