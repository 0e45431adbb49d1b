#include "watch/link_codes.h"

#include "base/text.h"

namespace shardwire::watch {

void AddLinkCode(ShardState& shard, const Fact& fact) {
  const Word hash(fact.data.Text("codeSha256"));
  const std::optional<Instant> expires_at = fact.data.Time("expiresAt");
  // A frame that is sent again must not renew a code that has been used.
  if (!expires_at || shard.link_codes.Find(hash) != nullptr) return;
  // An event's time is before its frame's only where the shard's clock runs ahead of ours.
  const Millis lead = FromUnixMillis(fact.data.Integer("t").value_or(0)) - fact.time;
  const Instant ends_at = *expires_at - std::max(lead, Millis(0));
  shard.link_codes.Edit(hash) = {fact.acct, ends_at};
  shard.link_codes.SetWake(hash, ends_at + std::chrono::hours(1));
}

void MarkLinkCode(ShardState& shard, const Fact& note) {
  const Word hash(note.data.Text("message"));
  if (shard.link_codes.Find(hash) != nullptr)
    shard.link_codes.Edit(hash).used = note.type == Fact::Type::kLinkCodeUsed;
}

void VoidLinkCodes(ShardState& shard, const std::optional<Word>& acct) {
  const auto theirs = [&acct](const Word&, const LinkCode& code) {
    return !acct || code.acct == *acct;
  };
  for (const Word& hash : shard.link_codes.KeysWhere(theirs)) shard.link_codes.Edit(hash).acct = {};
}

void ForgetOldLinkCodes(ShardState& shard) {
  while (const auto hash = shard.link_codes.NextDue(shard.clock, kMaxLinkCodes))
    shard.link_codes.Erase(*hash);
}

}  // namespace shardwire::watch
