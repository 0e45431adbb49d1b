// The codes that tie a website's user to a game account.
#pragma once

#include <optional>
#include <string>

#include "watch/shard_state.h"

namespace shardwire::watch {

void AddLinkCode(ShardState& shard, const Fact& fact);
// As used, or as unused again.
void MarkLinkCode(ShardState& shard, const Fact& note);
// With no account, everybody's.
void VoidLinkCodes(ShardState& shard, const std::optional<Word>& acct);
void ForgetOldLinkCodes(ShardState& shard);

}  // namespace shardwire::watch
