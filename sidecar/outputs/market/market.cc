#include "outputs/market/market.h"

#include <algorithm>
#include <numeric>

#include "base/limits.h"
#include "base/status.h"
#include "outputs/market/listing.h"

namespace shardwire::market {
namespace {

absl::Status NotWhole() {
  return absl::FailedPreconditionError("the market's index is being built; try again shortly");
}

// As JSON. One is empty where its listing has just been replaced or erased.
absl::StatusOr<std::vector<std::string>> ReadItems(std::span<const Hit> hits,
                                                   store::Reader& reader) {
  std::vector<std::size_t> order(hits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [hits](std::size_t i) { return hits[i].position; });
  std::vector<std::string> items(hits.size());
  simdjson::dom::parser parser;
  for (auto next = order.begin(); next != order.end();) {
    const Position position = hits[*next].position;
    const auto end = std::find_if(next, order.end(),
                                  [&](std::size_t i) { return hits[i].position != position; });
    const auto take = [&](const Record& record) {
      simdjson::dom::element event;
      if (parser.parse(record.event.data(), record.event.size()).get(event) != simdjson::SUCCESS)
        return;
      const Fields listing = Fields(event).Object("data");
      const std::vector<simdjson::dom::element> stock = listing.Items("items");
      for (const std::size_t i : std::span(next, end)) {
        if (hits[i].ordinal >= stock.size()) continue;
        JsonWriter json(items[i]);
        Ware(stock[hits[i].ordinal]).WriteMembers(json.BeginObject());
        WritePublicVendor(listing, record.route().subject,
                          json.Field("unitPrice", hits[i].unit_price));
        json.Field("shard", record.shard()).EndObject();
      }
    };
    SW_TRY(reader.ReadOne(position, take).status());
    next = end;
  }
  return items;
}

}  // namespace

absl::StatusOr<Found> Market::Find(const Search& search, store::Reader& reader) {
  constexpr std::size_t kItemsAtOnce = 500;
  std::unique_lock lock(mutex_);
  if (!whole_) return NotWhole();
  const Hits hits = index_->Find(search);
  lock.unlock();

  Found found{hits.total};
  const std::span page = std::span(hits.first).first(std::min(hits.first.size(), search.limit));
  std::size_t taken = 0;
  for (std::size_t bytes = 0; taken < page.size() && bytes < kMiB;) {
    SW_ASSIGN(std::vector<std::string> items,
              ReadItems(page.subspan(taken, std::min(kItemsAtOnce, page.size() - taken)), reader));
    for (auto item = items.begin(); item != items.end() && bytes < kMiB; ++item, ++taken) {
      bytes += item->size();
      if (!item->empty()) found.items.push_back(std::move(*item));
    }
  }
  if (taken < hits.first.size()) found.next = hits.first[taken - 1].place;
  return found;
}

absl::StatusOr<std::vector<Property>> Market::Properties() {
  const std::lock_guard lock(mutex_);
  if (!whole_) return NotWhole();
  return index_->Properties();
}

}  // namespace shardwire::market
