// Whatever we read as an instant, Abseil reads as the same one, and we can write it and read it
// back.
#include <cstdint>
#include <string>

#include "absl/time/time.h"
#include "base/instant.h"
#include "base/status.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace shardwire;
  std::string text(reinterpret_cast<const char*>(data), size);
  const absl::StatusOr<Instant> at = ParseInstant(text);
  if (!at.ok() || *at < kFirstInstant || *at > kLastInstant) return 0;
  SW_ASSERT(ParseInstant(FormatInstant(*at)).value() == *at);

  // Abseil takes no space for the T, and drops the fraction of a leap second.
  if (text.substr(17, 2) == "60") return 0;
  text[10] = 'T';
  absl::Time theirs;
  SW_ASSERT(absl::ParseTime(absl::RFC3339_full, text, &theirs, nullptr));
  SW_ASSERT(absl::ToUnixMillis(theirs) == ToUnixMillis(*at));
  return 0;
}
