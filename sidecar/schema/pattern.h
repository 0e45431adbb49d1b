#pragma once

#include <bitset>
#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace re2 {
class RE2;
}

namespace shardwire::schema {

// An ECMA-262 regular expression, run by RE2 in linear time.
class Pattern {
 public:
  // Keeps a view of `source`.
  static absl::StatusOr<Pattern> Compile(std::string_view source);

  bool FoundIn(std::string_view text) const;
  std::string_view source() const { return source_; }

 private:
  // A repeated class of ASCII characters.
  struct Run {
    std::bitset<256> bytes;
    std::size_t min = 1;
    std::size_t max = 1;
  };

  void ReadLeadingRuns();

  std::string_view source_;
  std::shared_ptr<const re2::RE2> regex_;
  // How every match starts, for a pattern such as ^0x[0-9a-f]{1,8}$. This is far quicker than RE2.
  std::vector<Run> runs_;
  bool runs_are_all_ = false;
};

}  // namespace shardwire::schema
