// What changed between two schemas, and whom each change breaks.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "schema/schema.h"

namespace shardwire::schema {

// Emitters: a frame that was valid is now refused. Consumers: a promise is gone or wider.
enum class Breaks { kNobody, kEmitters, kConsumers, kBoth };

struct Change {
  std::string pointer;  // Into the new schema; for what was removed, where it would be.
  std::string reason;   // A code from docs/schemas.md.
  Breaks breaks = Breaks::kNobody;
  std::string message;
  // Small JSON values that the validator has found only one of the schemas to accept, or empty.
  std::string only_old, only_new;
};

// Sorted by pointer. Refuses a pair that needs too much work.
absl::StatusOr<std::vector<Change>> Compare(const Schema& before, const Schema& after);

}  // namespace shardwire::schema
