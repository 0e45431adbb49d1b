#include "json/fields.h"

#include <cmath>

namespace shardwire {

Fields::Fields(simdjson::dom::element value) { present_ = value.get(object_) == simdjson::SUCCESS; }

bool Fields::Get(std::string_view name, simdjson::dom::element& value) const {
  if (found_ == nullptr)
    return present_ && object_.at_key(name).get(value) == simdjson::SUCCESS && !value.is_null();
  const Found* member = Known(name);
  return member != nullptr && !(value = member->value).is_null();
}

Fields Fields::Object(std::string_view name) const {
  if (const Found* member = Known(name)) return Fields(*member);
  const auto value = Find(name);
  return value ? Fields(*value) : Fields();
}

std::vector<simdjson::dom::element> Fields::Items(std::string_view name) const {
  std::vector<simdjson::dom::element> items;
  const auto value = Find(name);
  if (!value || !value->is_array()) return items;
  for (const simdjson::dom::element item : simdjson::dom::array(*value)) items.push_back(item);
  return items;
}

[[gnu::flatten]] bool Fields::Get(std::string_view name, std::string_view& text) const {
  simdjson::dom::element value;
  return Get(name, value) && value.get(text) == simdjson::SUCCESS;
}

bool Fields::Get(std::string_view name, bool& flag) const {
  simdjson::dom::element value;
  return Get(name, value) && value.get(flag) == simdjson::SUCCESS;
}

[[gnu::flatten]] bool Fields::Get(std::string_view name, std::int64_t& number) const {
  simdjson::dom::element value;
  if (!Get(name, value)) return false;
  if (value.get(number) == simdjson::SUCCESS) return true;
  double real = 0;
  if (value.get(real) != simdjson::SUCCESS || std::trunc(real) != real || std::abs(real) >= 0x1p63)
    return false;
  number = static_cast<std::int64_t>(real);
  return true;
}

bool Fields::Get(std::string_view name, Instant& at) const {
  std::string_view text;
  if (!Get(name, text) || IsNoDate(text)) return false;
  const Found* member = Known(name);
  const absl::StatusOr<Instant> read =
      member != nullptr && member->has_time ? member->time : ParseInstant(text);
  // An offset can carry a date across either end.
  constexpr Instant kYearTwo = FromUnixMillis(-62'104'060'800'000);
  if (!read.ok() || *read < kYearTwo || *read > kLastInstant) return false;
  at = *read;
  return true;
}

}  // namespace shardwire
