#include "base/status.h"

#include <cstdlib>

#include "base/log.h"

namespace shardwire {

void InvariantBroken(const char* condition, const char* file, int line) {
  log::Error(file, ":", line, ": broken invariant: ", condition);
  std::abort();
}

}  // namespace shardwire
