#include "base/version.h"

namespace shardwire {

std::string_view Version() { return SHARDWIRE_VERSION; }

}  // namespace shardwire
