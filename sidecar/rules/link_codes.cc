#include "rules/link_codes.h"

#include "base/text.h"

namespace shardwire::rules {

void AddLinkCode(ShardState& shard, const Fact& fact) {
  const std::string hash(fact.data.Text("codeSha256"));
  const std::optional<Instant> expires_at = fact.data.Time("expiresAt");
  // A frame that is sent again must not renew a code that has been used.
  if (!expires_at || shard.link_codes.Find(hash) != nullptr) return;
  // An event's time is before its frame's only where the shard's clock runs ahead of ours.
  const Millis lead = FromUnixMillis(fact.data.Integer("t").value_or(0)) - fact.time;
  const Instant ends_at = *expires_at - std::max(lead, Millis(0));
  shard.link_codes.Edit(hash) = {LowerCase(fact.data.Text("acct")), ends_at};
  shard.link_codes.SetWake(hash, ends_at + std::chrono::hours(1));
}

void MarkLinkCode(ShardState& shard, const Fact& note) {
  const std::string hash(note.data.Text("message"));
  if (shard.link_codes.Find(hash) != nullptr)
    shard.link_codes.Edit(hash).used = note.type == Fact::Type::kLinkCodeUsed;
}

void VoidLinkCodes(ShardState& shard, std::optional<std::string_view> acct) {
  const auto theirs = [acct](const std::string&, const LinkCode& code) {
    return !acct || code.acct == *acct;
  };
  for (const std::string& hash : shard.link_codes.KeysWhere(theirs))
    shard.link_codes.Edit(hash).acct.clear();
}

void ForgetOldLinkCodes(ShardState& shard) {
  while (const auto hash = shard.link_codes.NextDue(shard.clock, kMaxLinkCodes))
    shard.link_codes.Erase(*hash);
}

}  // namespace shardwire::rules
