// Rewrites of a frame's text. Most frames need none, and go into their event byte for byte.
// Each takes a JSON object that JsonParser has passed.
#pragma once

#include <simdjson.h>

#include <span>
#include <string>
#include <string_view>

namespace shardwire {

// Both are JSON pointers. A step `*` stands for every item of an array; up to the last of those,
// the two are the same.
struct FieldRename {
  std::string from;
  std::string to;
};

bool RenamesAny(simdjson::dom::element root, std::span<const FieldRename> renames);
// A field whose new name is taken appears twice in the result, which is then rejected.
std::string WithRenamedFields(std::string_view json, std::span<const FieldRename> renames);
std::string WithKind(std::string_view json, std::string_view kind);
std::string WithoutFields(std::string_view json, std::span<const std::string> pointers);
// An event less its `data.items`, and else byte for byte.
std::string WithoutItems(std::string_view event);
std::string Minified(std::string_view json);

}  // namespace shardwire
