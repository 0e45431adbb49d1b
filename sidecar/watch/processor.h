// The stream processor: state, a frame and the time in; events out. It reads no clock.
//
// What a frame sets off is its shard's duty. A large one takes many steps, and meanwhile that shard
// must be given no frame. All of a duty can be told from the state, so it survives a kill.
#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "derive/derivation.h"
#include "event/note.h"
#include "watch/announcer.h"

namespace shardwire::watch {

class Processor {
 public:
  Processor(State& state, EventLog& log, Archive::Stored stored, RemovalRoute account_removals)
      : state_(state),
        log_(log),
        archive_(log, std::move(stored)),
        announcer_(state, log, archive_, std::move(account_removals)) {}

  // Once start-up has restored the state: takes up the overlay's things, and sets every timer.
  void Resume(Instant now);

  // Before the frame's event is written: ends the account that it replaces, and adds the facts that
  // need the state.
  void BeforeFrame(const Fact& frame, derive::Derivation& facts);
  // After that event is appended: applies it, and takes the first step of its duty.
  void OnFrame(const Fact& frame);
  // After intake has appended a gap or a rejection.
  void OnOwnEvent() { announcer_.ApplyLastEvent(); }

  bool IsBusy(std::string_view shard) const { return duties_.contains(shard); }
  bool has_duties() const { return !duties_.empty(); }
  // One step of one shard's duty.
  void Work();
  Archive& archive() { return archive_; }

  // The shard's clock, where it has one.
  std::optional<Instant> ClockOf(std::string_view shard);

  // These go by the sidecar's clock, so only a live link calls them.
  void OnPlainSilence(std::string_view shard, Millis silent_for);
  void OnReliableSilence(std::string_view shard, Millis silent_for, bool connected, Instant wall);
  void OnReliableFrame(std::string_view shard, Instant wall);

  // One bounded step of forgetting a shard. Returns whether that was the last.
  bool ForgetSome(std::string_view name, Instant now);
  // Puts this in the place of its key's latest event. With no text, the key goes.
  void Amend(const Record& record);
  // `acct` is in lower case. `announced_at` is for an erasure that the outputs already know of.
  void Erase(std::string_view name, const std::string& acct, Instant now,
             std::optional<Instant> announced_at);
  void Note(std::string_view shard, std::string_view text) { announcer_.Note(shard, text); }
  // The name has another owner than the one that is remembered.
  void ReplaceOwner(ShardState& shard, const Word& acct, Instant now);
  // After a note has ended the account's owner.
  void AfterRemoval(ShardState& shard, const Word& acct, Instant now);
  // Sends the account's notice as it is now, with no news.
  void Restate(ShardState& shard, const Word& acct, Instant now);
  // A player has spoken for the account, as a frame would. With `remember`, it gets on the roster.
  void MeetOwner(ShardState& shard, const Word& acct, Date created, Instant now, bool remember);
  // The data of the notice that the account would have now.
  std::string NoticeOf(const ShardState& shard, const Word& acct) {
    return announcer_.NoticeData(shard, Draft(state_, shard, acct), {});
  }
  // Uses up the code with that hash.
  std::optional<LinkedAccount> RedeemLinkCode(const std::string& hash, Instant wall);

 private:
  struct Duty {
    Instant now;
    int part = 0;            // The one that `keys` are for.
    std::vector<Word> keys;  // The next one last.
  };

  // The first of the rules' steps that is no wait; else a wait, and no rule.
  std::pair<Step, const catalog::Rule*> NextStepOf(const ShardState& shard,
                                                   const catalog::Thing& thing, const Word& key,
                                                   const Entity& entity, Instant now) const;
  void Settle(ShardState& shard, const catalog::Thing& thing, const Word& key, Instant now);
  // All that is due by `horizon` goes out.
  void SettleNotice(ShardState& shard, const Word& acct, Instant now, Instant horizon);
  void ClearLoginAlerts(ShardState& shard, const Word& acct, Instant now);
  void BeginDuty(ShardState& shard, Instant now);
  // Returns whether it is done.
  bool Advance(ShardState& shard, Duty& duty);

  State& state_;
  EventLog& log_;
  Archive archive_;
  Announcer announcer_;
  std::map<std::string, Duty, std::less<>> duties_;
  std::string worked_last_;
};

}  // namespace shardwire::watch
