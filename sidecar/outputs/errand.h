#pragma once

#include <map>
#include <string>
#include <vector>

#include "event/cursor.h"

namespace shardwire::outputs {

// What it takes to make compacted topics equal to the state. Topics go by their short names.
struct Errand {
  struct Key {
    std::string topic;
    std::string key;
    bool is_ours = false;  // Its event is of this journal.
  };

  std::map<std::string, Position, std::less<>> copy_through;  // Live events, to be sent again.
  std::vector<Key> found;  // Those that the state lacks get a tombstone.
};

}  // namespace shardwire::outputs
