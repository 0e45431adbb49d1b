// What is stored with Kafka's cursor.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/tagged.h"
#include "event/cursor.h"

namespace shardwire::kafka {

struct Remembered {
  std::string topic;
  std::optional<Position> behind_at;

  // Of a compacted topic:
  std::int64_t partitions = 0;  // Those among which its keys are placed, once that is known.
  std::string prefix;           // Under which that was found.
  bool unused = false;          // It was found empty, and has been sent nothing since.
  Position lacking = 0;         // It may lack the live events up to here,
  bool stale = false;           // and it may hold keys that the state does not.
  std::int64_t doubts = 0;      // How often one of those two has been set.

  std::vector<std::int64_t> ends;  // Its partitions have been at least this long.
  bool was_off = false;  // The sidecar has since run with no broker, so retention did not wait.

  static void Members(auto& self, auto& archive) {
    archive(1, self.topic)(2, self.behind_at)(3, self.partitions)(4, self.prefix)(5, self.unused);
    archive(6, self.lacking)(7, self.stale)(8, self.doubts)(9, self.was_off)(10, self.ends);
  }
};

inline std::vector<Remembered> ReadMemo(std::string_view memo) {
  return tagged::Decode<std::vector<Remembered>>(memo);
}

inline std::string MarkedAsOff(std::string_view memo) {
  std::vector<Remembered> all = ReadMemo(memo);
  for (Remembered& one : all) one.was_off = true;
  return tagged::Encode(all);
}

}  // namespace shardwire::kafka
