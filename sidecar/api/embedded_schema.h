#pragma once

#include <string>
#include <string_view>

#include "schema/schema.h"

namespace shardwire::api {

// A schema and the files that it refers to, rewritten as draft-07 to stand at the JSON pointer
// `home` of a larger document. Tools differ on `$id`, so each `$ref` becomes a pointer from that
// document's root. Each `$id`, and each keyword that draft-07 has no spelling for, becomes a note.
// For code generators, each object gets a title that begins with `type_name`, and an enumeration of
// words becomes a note, so that any word passes.
std::string EmbeddedSchema(const schema::Schema& schema, std::string_view home,
                           std::string_view type_name);

// "house.decay" gives "HouseDecay".
std::string TypeName(std::string_view words);

}  // namespace shardwire::api
