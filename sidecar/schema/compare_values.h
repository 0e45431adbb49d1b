// Compares the keywords that hold no subschema.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "schema/compare.h"

namespace shardwire::schema {

// The types that pass `type`, `enum` and `const` together.
TypeSet AllowedTypes(const Subschema& schema);

// A list's items in canonical form; anything else is a list of one.
std::set<std::string> ValueSet(const Subschema& list);

// Types, enums, bounds, patterns and formats. Neither side is a $ref.
std::vector<Change> CompareValues(const Subschema& before, const Subschema& after);

}  // namespace shardwire::schema
