#pragma once

#include <simdjson.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/problem.h"

namespace shardwire {

enum class Passwords { kAllow, kForbid };

bool IsPasswordName(std::string_view name);

enum class Locate { kByByte, kByLine };

// Why simdjson refused `text`, and where. It continues a sentence that starts with "it".
std::string WhyUnreadable(std::string_view text, simdjson::error_code error, Locate locate);

// Whether a line is the first of a value that is written over many lines.
inline bool OpensIndentedJson(std::string_view line) { return line == "{" || line == "["; }

// Turns a line into JSON under the protocol's limits.
class JsonParser {
 public:
  // Reports at most one error. A value that breaks a limit is still returned where it can be
  // read, since its `seq` counts. It lives until the next call.
  std::optional<simdjson::dom::element> Parse(std::string_view text, Passwords passwords,
                                              Problems& problems, int first_level = 1);

  // The two halves of Parse, for a caller that may have no need of the second. `slack` bytes
  // past the end of `text` may be read.
  std::optional<simdjson::dom::element> Read(std::string_view text, Problems& problems,
                                             std::size_t slack = 0);
  static void Inspect(simdjson::dom::element root, Passwords passwords, Problems& problems,
                      int first_level = 1);

 private:
  simdjson::dom::parser parser_;
};

}  // namespace shardwire
