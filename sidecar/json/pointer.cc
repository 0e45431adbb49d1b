#include "json/pointer.h"

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "json/writer.h"

namespace shardwire {

absl::StatusOr<Pointer> Pointer::Parse(std::string_view text) {
  Pointer pointer;
  for (const absl::string_view step : absl::StrSplit(Absl(text), '/', absl::SkipEmpty()))
    pointer.steps.push_back(absl::StrReplaceAll(step, {{"~1", "/"}, {"~0", "~"}}));
  if (pointer.empty()) return Invalid("\"", text, "\" is not a JSON pointer, such as \"/name\"");
  return pointer;
}

std::string Pointer::Text(std::size_t count) const {
  std::string text;
  for (std::size_t i = 0; i < std::min(count, steps.size()); ++i) text += PointerStep(steps[i]);
  return text;
}

}  // namespace shardwire
