#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace shardwire::schema {

struct Re2Syntax {
  std::string text;
  bool has_outer_alternatives = false;  // A | outside every group.
};

// Respells an ECMA-262 pattern so that it means the same to RE2.
absl::StatusOr<Re2Syntax> ToRe2Syntax(std::string_view pattern);

}  // namespace shardwire::schema
