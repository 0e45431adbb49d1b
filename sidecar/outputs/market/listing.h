// What any player may see of a vendor. Each field is named here, so that one which a shard adds
// later stays private.
#pragma once

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "json/fields.h"
#include "json/writer.h"

namespace shardwire::market {

bool IsListed(const Fields& listing);

// One of a listing's `items`.
struct Ware {
  explicit Ware(simdjson::dom::element item);

  void ForEachProperty(absl::FunctionRef<void(std::string_view)> visit) const;
  void ForEachHeld(absl::FunctionRef<void(const Fields&)> visit) const;
  // A deed or a bag that holds one good counts as that many.
  std::uint32_t Pieces() const;
  void WriteMembers(JsonWriter& json) const;

  Fields fields;
  std::optional<std::int64_t> price;  // Absent where it is not for sale.
  std::int64_t amount = 1;
  std::string_view serial;
  std::string_view name;
  std::string_view title;
  std::string_view description;
  std::optional<simdjson::dom::array> properties;
  std::optional<simdjson::dom::array> contents;
};

void WritePublicVendor(const Fields& listing, std::string_view serial, JsonWriter& json);

}  // namespace shardwire::market
