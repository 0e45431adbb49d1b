// The values of `format` that are asserted.
#pragma once

#include <string>
#include <string_view>

namespace shardwire::schema {

struct Format {
  std::string_view name;
  bool (*accepts)(std::string_view text);
  // Continues a sentence that starts with the refused text.
  std::string (*complaint)(std::string_view text);
};

// Null for one that is not implemented.
const Format* FindFormat(std::string_view name);

}  // namespace shardwire::schema
