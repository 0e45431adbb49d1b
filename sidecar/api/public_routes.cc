// The routes under /v1/public/.
#include <algorithm>
#include <bit>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "api/call.h"
#include "base/status.h"
#include "config/setting_parsers.h"
#include "http/query.h"
#include "os/clock.h"
#include "outputs/market/words.h"

namespace shardwire::api {
namespace {

constexpr std::size_t kMaxQueryBytes = 200;
constexpr std::size_t kMaxQueryWords = 12;
constexpr std::size_t kMaxBounds = 8;
constexpr std::size_t kMaxProperties = 1000;

// Reading a page's items is most of the work. The first fifty come with the request's own turn.
std::int64_t MoreTurnsFor(std::size_t items) {
  constexpr std::int64_t kItemsInTurn = 50;
  return std::clamp<std::int64_t>((static_cast<std::int64_t>(items) - 1) / kItemsInTurn, 0, 100);
}

// "NAME:N".
absl::StatusOr<market::Search::Bound> ParseBound(const std::string& side, std::string_view text) {
  const std::size_t colon = text.rfind(':');
  market::Search::Bound bound{
      market::PropertyName(text.substr(0, std::min(colon, kMaxQueryBytes)))};
  double& number = side == "min" ? bound.least : bound.most;
  if (colon == std::string_view::npos || bound.name.empty() ||
      !absl::SimpleAtod(Absl(text.substr(colon + 1)), &number) || !std::isfinite(number))
    return Invalid(side, " takes a property's name and a number, as in ", side, "=luck:100");
  return bound;
}

absl::Status ReadPrice(http::Query& given, const std::string& name, double& price) {
  if (given[name].empty()) return absl::OkStatus();
  std::uint64_t gold = 0;
  if (!absl::SimpleAtoi(given[name], &gold))
    return Invalid(name, " is a whole number of gold, with digits alone");
  price = static_cast<double>(gold);
  return absl::OkStatus();
}

// It names its order, in which alone it has a meaning.
std::string FormatPlace(market::Sort sort, const market::Place& place) {
  return Cat(static_cast<int>(sort), "_", std::bit_cast<std::int64_t>(place.value), "_",
             place.item);
}

absl::StatusOr<market::Place> ParsePlace(market::Sort sort, const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, '_');
  std::int64_t bits = 0;
  market::Place place;
  if (parts.size() == 3 && absl::SimpleAtoi(parts[1], &bits) &&
      absl::SimpleAtoi(parts[2], &place.item)) {
    place.value = std::bit_cast<double>(bits);
    if (FormatPlace(sort, place) == text) return place;
  }
  return Invalid("after takes the `next` of an earlier page with the same sort");
}

// A form sends its empty fields too, so an empty filter matches all.
absl::StatusOr<market::Search> ParseSearch(std::string_view text) {
  http::Lists bounds = {{"min", {}}, {"max", {}}};
  SW_ASSIGN(http::Query given, http::ParseQuery(text,
                                                {"q", "in", "min", "max", "shard", "map",
                                                 "minPrice", "maxPrice", "sort", "limit", "after"},
                                                &bounds));
  if (given["q"].size() > kMaxQueryBytes) return Invalid("q is over ", kMaxQueryBytes, " bytes");
  market::Search search{.words = market::WordsOfQuery(given["q"]),
                        .titles_only = given["in"] == "title"};
  if (!search.titles_only && !given["in"].empty()) return Invalid("in takes only `title`");
  for (const auto& [side, texts] : bounds) {
    for (const std::string& one : texts) {
      if (search.bounds.size() == kMaxBounds)
        return Invalid("min and max may be given ", kMaxBounds, " times in all");
      SW_ASSIGN(search.bounds.emplace_back(), ParseBound(side, one));
    }
  }
  if (search.words.size() > kMaxQueryWords) return Invalid("q has over ", kMaxQueryWords, " words");
  search.shard = given["shard"];
  search.map = given["map"];
  SW_TRY(ReadPrice(given, "minPrice", search.min_price));
  SW_TRY(ReadPrice(given, "maxPrice", search.max_price));
  if (!given["sort"].empty())
    SW_TRY(Within("sort",
                  config::Choice(search.sort, {"price", "-price", "unitPrice"})(given["sort"])));
  SW_ASSIGN(search.limit, ParseLimit(given["limit"].empty() ? "50" : given["limit"]));
  if (!given["after"].empty()) {
    SW_ASSIGN(search.after, ParsePlace(search.sort, given["after"]));
  }
  return search;
}

}  // namespace

Answer MarketSearch(const Call& call) {
  SW_ASSIGN(const market::Search search, ParseSearch(call.query));
  // It is paid for first, or many at once would all get through.
  http::RateLimit& limit = call.guards.public_requests;
  const std::int64_t turns = call.is_limited ? MoreTurnsFor(search.limit) : 0;
  if (turns > 0) {
    limit.GiveBack(call.request.client);
    if (const Millis wait = limit.Take(call.request.client, Uptime(), 1 + turns); wait > Millis(0))
      return TooManyRequests(wait, "too many large requests");
  }
  absl::StatusOr<market::Found> result = call.backend.SearchMarket(search);
  if (turns > 0)
    limit.GiveBack(call.request.client,
                   turns - (result.ok() ? MoreTurnsFor(result->items.size()) : 0));
  SW_ASSIGN(const market::Found found, std::move(result));
  http::Response response = JsonObject([&](JsonWriter& json) {
    json.Field("total", found.total).BeginArray("items");
    for (const std::string& item : found.items) json.Raw(item);
    json.EndArray().OwnKey("next").Raw(
        found.next ? JsonString(FormatPlace(search.sort, *found.next)) : "null");
  });
  SetEtag(response);
  return response;
}

Answer PublicProperties(const Call& call) {
  SW_TRY(http::ParseQuery(call.query, {}).status());
  SW_ASSIGN(std::vector<market::Property> properties, call.backend.ListProperties());
  properties.resize(std::min(properties.size(), kMaxProperties));
  http::Response response = JsonObject([&](JsonWriter& json) {
    json.BeginArray("items");
    for (const market::Property& one : properties) {
      json.BeginObject().Field("name", one.name).Field("count", one.count);
      json.Field("min", one.least).Field("max", one.most).EndObject();
    }
    json.EndArray();
  });
  SetEtag(response);
  return response;
}

Answer PublicShards(const Call& call) {
  SW_TRY(http::ParseQuery(call.query, {}).status());
  SW_ASSIGN(const std::vector<PublicShard> shards, call.backend.ListPublicShards());
  http::Response response = JsonObject([&](JsonWriter& json) {
    json.BeginArray("items");
    for (const PublicShard& shard : shards) {
      json.BeginObject().Field("shard", shard.name).Field("up", shard.up);
      json.OwnKey("online").Raw(shard.up && shard.online ? Cat(*shard.online) : "null").EndObject();
    }
    json.EndArray();
  });
  SetEtag(response);
  return response;
}

}  // namespace shardwire::api
