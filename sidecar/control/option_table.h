// The emitter's options. overlay/Shardwire/Link/Options.cs lists the same, and a test holds the two
// together.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace shardwire::control {

struct Option {
  enum class Type { kSwitch, kNumber };
  enum class Sent { kAtOnce, kInSave };

  std::string_view name;
  Type type;
  std::int64_t least;
  std::int64_t most;
  std::string_view default_json;
  Sent sent;
};

inline constexpr std::array kOptions = {
    Option{"logins.enabled", Option::Type::kSwitch, 0, 1, "true", Option::Sent::kAtOnce},
    Option{"logins.address", Option::Type::kSwitch, 0, 1, "true", Option::Sent::kAtOnce},
    Option{"houses.enabled", Option::Type::kSwitch, 0, 1, "true", Option::Sent::kAtOnce},
    Option{"vendors.enabled", Option::Type::kSwitch, 0, 1, "true", Option::Sent::kAtOnce},
    Option{"boats.enabled", Option::Type::kSwitch, 0, 1, "true", Option::Sent::kAtOnce},
    Option{"vendors.items", Option::Type::kSwitch, 0, 1, "true", Option::Sent::kAtOnce},
    Option{"vendors.details", Option::Type::kSwitch, 0, 1, "true", Option::Sent::kAtOnce},
    Option{"houses.sweepSec", Option::Type::kNumber, 1, 3600, "60", Option::Sent::kInSave},
    Option{"vendors.sweepSec", Option::Type::kNumber, 1, 3600, "60", Option::Sent::kInSave},
    Option{"sweep.sliceMs", Option::Type::kNumber, 1, 20, "1", Option::Sent::kInSave},
    Option{"heartbeatSec", Option::Type::kNumber, 1, 10, "5", Option::Sent::kInSave},
};

// Names with values as JSON text, in the order that they go on the wire.
using Values = std::vector<std::pair<std::string, std::string>>;

// Null for a name that is not in the table.
const Option* FindOption(std::string_view name);
const std::string* FindValue(const Values& values, std::string_view name);
void PutValue(Values& values, const std::string& name, const std::string& json);

// From values as people type them. Refuses an unknown name, a bad value, and a pair that cannot
// both hold.
absl::StatusOr<Values> ParseChanges(const Values& typed);

// The option and value that must go along with a change, if any.
const std::pair<std::string, std::string>* DependentOf(const std::string& name,
                                                       const std::string& json);

}  // namespace shardwire::control
