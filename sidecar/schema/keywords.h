// Reads the keywords of one subschema into a node.
#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "base/status.h"
#include "schema/node.h"

namespace shardwire::schema {

// Compiles the subschema that stands at a JSON pointer.
using CompileChild = absl::FunctionRef<absl::StatusOr<const Node*>(Element, const std::string&)>;

// `$id` and `$ref` are only checked for their type: they are the compiler's.
absl::Status ReadKeywords(Object schema, const std::string& place, CompileChild child, Node& node);

template <typename... Pieces>
absl::Status Refuse(std::string_view place, const Pieces&... pieces) {
  return Invalid("#", place, ": ", pieces...);
}

}  // namespace shardwire::schema
