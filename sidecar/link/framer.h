#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace shardwire::link {

struct Line {
  std::string_view text;  // Never blank. Of a line that is too large, as much as the limit allows.
  std::size_t number = 0;
  bool too_large = false;
  bool unterminated = false;  // The input ended before its newline.
};

using LineSink = absl::FunctionRef<void(const Line&)>;

// Strips a BOM and surrounding space, applies the size limit, and passes over a blank line.
void EmitLine(Line line, LineSink sink);

// Cuts a stream into lines, holding at most one frame's worth of it. A line past the limit is
// reported at once, and the rest of it is skipped.
class Framer {
 public:
  void Feed(std::string_view bytes, LineSink sink);
  void Finish(LineSink sink);
  std::size_t held_bytes() const { return partial_.size(); }

 private:
  void Hold(std::string_view bytes, LineSink sink);
  void Release();

  std::string partial_;
  std::size_t number_ = 1;
  bool skipping_ = false;
};

}  // namespace shardwire::link
