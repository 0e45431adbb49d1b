// Attempts that await their result, and the three alerts that results raise.
#pragma once

#include <vector>

#include "config/alert_settings.h"
#include "watch/shard_state.h"

namespace shardwire::watch {

// The one that the next result, or report of none, settles.
std::optional<AttemptKey> OldestAttempt(const ShardState& shard, const Word& acct, const Word& ip);

// The fold's part.
void ApplyLogin(ShardState& shard, const Fact& fact, const AlertSettings& settings);
void ForgetOldLogins(ShardState& shard);
void PullBackLogins(ShardState& shard, Instant now, const AlertSettings& settings);
Instant ExpiryOfNew(const ShardState& shard, const AlertKey& key, const AlertSettings& settings);

// The rules. The first looks at the state before the result is applied; the second after, and
// with what has expired already cleared.
bool IsFromNewAddress(const ShardState& shard, const Fact& result, const AlertSettings& settings);
std::vector<Symbol> AlertsRaisedBy(const ShardState& shard, const Fact& result,
                                   bool from_new_address, const AlertSettings& settings);

}  // namespace shardwire::watch
