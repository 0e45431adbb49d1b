// What changed between two schemas, and whom each change breaks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "schema/compare_document.h"

namespace shardwire::schema {

// Emitters: a frame that was valid is now refused. Consumers: a promise is gone or wider.
enum class Breaks { kNobody, kEmitters, kConsumers, kBoth };

struct Change {
  std::string pointer;  // Into the new schema; for what was removed, where it would be.
  std::string reason;   // A code from docs/compat.md.
  Breaks breaks = Breaks::kNobody;
  std::string message;
};

// Sorted by pointer. Refuses a pair that needs too much work.
absl::StatusOr<std::vector<Change>> Compare(const Document& before, const Document& after);

}  // namespace shardwire::schema
