#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/instant.h"
#include "json/fields.h"
#include "json/writer.h"

namespace shardwire {

// An event's `data.derived`. An empty text or optional is a fact that is not known.
struct Derived {
  std::string acct;
  std::optional<bool> exempt;
  std::optional<std::int64_t> periods_remaining;
  std::optional<Instant> dismissal_at;
  std::string_view dismissal_cause;
  std::optional<Instant> collapse_at;
  std::optional<Instant> condemn_at;
  std::optional<bool> house_at_risk;
  std::string_view verdict;
  std::optional<bool> complete;
  std::optional<bool> probe;
  std::vector<std::string_view> warnings;

  // What the state needs of it. The texts borrow from `fields`.
  static Derived Read(const Fields& fields);
  // By its name in the event.
  std::optional<Instant> DateNamed(std::string_view name) const;
  void Write(JsonWriter& json) const;
};

}  // namespace shardwire
