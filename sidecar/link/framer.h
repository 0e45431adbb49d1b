#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "base/limits.h"

namespace shardwire::link {

// A line that is too large is still held up to this size, so that it can be searched for secrets.
inline constexpr std::size_t kMaxLineBytes = 8 * kMiB;

struct Line {
  std::string_view text;  // Never blank, unless the line was too long to hold.
  std::size_t number = 0;
  bool too_large = false;
  bool unterminated = false;  // The input ended before its newline.
  std::size_t slack = 0;      // Bytes past its end that may be read, which can spare a copy.
};

using LineSink = absl::FunctionRef<void(const Line&)>;

// Strips a BOM and surrounding space, applies the size limit, and passes over a blank line.
void EmitLine(Line line, LineSink sink);

// Cuts a stream into lines. One past kMaxLineBytes is reported at once, and the rest is skipped.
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
