// A sweep proves absence only where nothing of it can have been lost.
#pragma once

#include <vector>

#include "rules/shard_state.h"

namespace shardwire::rules {

// The fold's part.
void NoteInSweep(Holdings& holdings, const Fact& fact);

// Both look at the state just before `sweep.end` is applied.
bool CompletesSweep(const Holdings& holdings, const Fact& sweep_end);
std::vector<Serial> MissingFromSweep(const Holdings& holdings);

}  // namespace shardwire::rules
