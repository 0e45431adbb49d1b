// Checkpoints of formats 1 and 2 knew houses and vendors by name, and kept alerts within them.
#pragma once

#include "watch/state.h"

namespace shardwire::watch::format_2 {

inline constexpr tagged::Tag kLastTag = 12;

// Does nothing for a tag that is still in use. The caller has read the shard's name.
void LoadEntry(tagged::Tag tag, tagged::Reader& in, State& state, ShardState& shard);

}  // namespace shardwire::watch::format_2
