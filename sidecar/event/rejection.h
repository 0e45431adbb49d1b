// The `frame.rejected` event, and the secrets that it must not repeat.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/problem.h"
#include "event/event_log.h"
#include "event/subject.h"

namespace shardwire {

// Whether the line holds "password" or "token", in any case, escaped or in UTF-16.
bool MentionsSecret(std::string_view line);
void HideValuesOfSecretLine(std::string_view line, Problems& problems);

// The same fault in another item of an array is the same cause.
std::string WithoutIndexes(std::string_view pointer);

struct Rejection {
  std::string_view shard;
  Instant time;
  Problem problem;
  std::string_view line;
  // What could be read of the frame.
  std::optional<std::int64_t> seq;
  std::string_view frame_kind;
  std::optional<Serial> serial;
  std::string_view key;  // Of a thing whose key is no serial.
};

void AppendRejection(EventLog& log, const Rejection& rejection);

}  // namespace shardwire
