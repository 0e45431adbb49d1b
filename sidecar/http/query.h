#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace shardwire::http {

using Query = absl::flat_hash_map<std::string, std::string>;
using Lists = absl::flat_hash_map<std::string, std::vector<std::string>>;

// Decodes what follows the "?". A name outside `known` is refused, since a misspelt filter would
// otherwise match everything.
// Only the names that are in `lists` may be given more than once, and their values go there.
absl::StatusOr<Query> ParseQuery(std::string_view text, const std::vector<std::string_view>& known,
                                 Lists* lists = nullptr);

// `value`, safe within a query.
std::string Escaped(std::string_view value);

}  // namespace shardwire::http
