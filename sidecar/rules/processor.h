// The stream processor: state, a frame and the time in; events out. It reads no clock and does no
// I/O.
#pragma once

#include <optional>
#include <string_view>

#include "event/note.h"
#include "rules/announcer.h"
#include "rules/derivation.h"
#include "rules/property_alerts.h"
#include "rules/state.h"

namespace shardwire::rules {

class Processor {
 public:
  // Sets every timer from `state`, which start-up has restored.
  Processor(State& state, EventLog& log, Outlets outlets);

  // Before the frame's event is written: ends the account that it replaces, and adds the facts that
  // need the state.
  void BeforeFrame(const Fact& frame, Derivation& facts);
  // After that event is appended: applies it, and appends all that it causes.
  void OnFrame(const Fact& frame);
  // After intake has appended a gap or a rejection.
  void OnOwnEvent() { announcer_.ApplyLastEvent(); }

  // The shard's clock, where it has one.
  std::optional<Instant> ClockOf(std::string_view shard);

  // These go by the sidecar's clock, so only a live link calls them.
  void OnPlainSilence(std::string_view shard, Millis silent_for);
  void OnReliableSilence(std::string_view shard, Millis silent_for, bool connected, Instant wall);
  void OnReliableFrame(std::string_view shard, Instant wall);

  // One bounded step of forgetting a shard. Returns whether that was the last.
  bool ForgetSome(std::string_view name, Instant now);
  // `acct` is in lower case. `announced_at` is for an erasure that the outputs already know of.
  void Erase(std::string_view name, const std::string& acct, Instant now,
             std::optional<Instant> announced_at);
  void EndErasure(Instant now) { Note("", NoteText(kErasureDoneNote, now)); }
  void Note(std::string_view shard, std::string_view text) { announcer_.Note(shard, text); }
  // The name has another owner than the one that is remembered.
  void ReplaceOwner(ShardState& shard, const std::string& acct, Instant now);
  // After a note has ended the account's owner.
  void AfterRemoval(ShardState& shard, const std::string& acct, Instant now);
  // Sends the account's notice as it is now, with no news.
  void Restate(ShardState& shard, const std::string& acct, Instant now);
  // Uses up the code with that hash.
  std::optional<LinkedAccount> RedeemLinkCode(const std::string& hash, Instant wall);

  // Whether the state holds what a compacted topic's key stands for. Absent where the shard is not
  // ours, or the state does not follow that topic.
  std::optional<bool> Holds(const Route& key) const;

 private:
  // The first of the rules' steps that is no wait; else a wait, and no rule.
  std::pair<Step, const PropertyRule*> NextStep(const ShardState& shard, Of of,
                                                const Property& property, Instant now) const;
  // With no account, everybody's.
  void ClearLoginAlerts(ShardState& shard, const std::optional<std::string>& acct, Instant now);
  void Settle(ShardState& shard, Of of, Serial serial, Instant now);
  enum class Waiting { kWaits, kGoesOut };
  void SettleNotice(ShardState& shard, const std::string& acct, Instant now, Waiting news);
  void ReleaseAllNews(ShardState& shard);
  void RunTimers(ShardState& shard, Instant now);

  State& state_;
  const AlertSettings& settings_;
  Announcer announcer_;
};

}  // namespace shardwire::rules
