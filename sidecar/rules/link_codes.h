// The codes that tie a website's user to a game account.
#pragma once

#include <optional>
#include <string>

#include "rules/shard_state.h"

namespace shardwire::rules {

void AddLinkCode(ShardState& shard, const Fact& fact);
// As used, or as unused again.
void MarkLinkCode(ShardState& shard, const Fact& note);
// With no account, everybody's.
void VoidLinkCodes(ShardState& shard, std::optional<std::string_view> acct);
void ForgetOldLinkCodes(ShardState& shard);

}  // namespace shardwire::rules
