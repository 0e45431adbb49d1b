#pragma once

#include <string>

#include "event/own_kinds.h"
#include "watch/archive.h"
#include "watch/notices.h"
#include "watch/rules.h"

namespace shardwire::watch {

// Where the overlay sends `account.removed`.
struct RemovalRoute {
  std::string topic = "logins";
  bool tombstone = false;
};

// Writes the events that the rules decide on. Each is read back from its own bytes into the state,
// just as it would be after a restart.
class Announcer {
 public:
  Announcer(State& state, EventLog& log, Archive& archive, RemovalRoute account_removals)
      : state_(state),
        log_(log),
        archive_(archive),
        account_removals_(std::move(account_removals)) {}

  // A raise or an update about a thing.
  void Tell(const ShardState& shard, catalog::Things::RuleOf of, const Word& key, const Step& step,
            Instant now);
  // About no thing. `name` and `value` are its one field, unless `value` is empty.
  void Raise(const ShardState& shard, const Word& acct, Symbol rule, std::string_view name,
             std::string_view value, Instant now);
  void Clear(const ShardState& shard, const AlertKey& key, Instant now, std::string_view cause,
             std::string_view more = "{}");
  // The text of a note, to be made while the thing is still in the state.
  std::string UnwarnedOutcome(const ShardState& shard, const catalog::Rule& rule,
                              const Fact& removal);
  void Removed(const ShardState& shard, const catalog::Thing& thing, const Word& key, Instant now,
               std::string_view cause);
  void Tombstone(std::string_view topic, std::string_view shard, std::string_view key);
  void Replaced(const ShardState& shard, const Word& acct, Instant now);
  void Erased(std::string_view shard, const std::string& acct, Instant now);
  // With `news_at`, all waiting news that is not held goes out under that time.
  void Notice(const ShardState& shard, Draft draft, Date news_at, Instant now);
  // The same as a JSON object, and no event.
  std::string NoticeData(const ShardState& shard, Draft draft, Date news_at);
  // `text` is from NoteText.
  void Note(std::string_view shard, std::string_view text);
  void Unconfirmed(const ShardState& shard, const AttemptKey& key, Instant now);

  void ApplyLastEvent() { state_.Apply(log_.last_record()); }

 private:
  using Write = absl::FunctionRef<void(JsonWriter&)>;

  // The members that `write` gives, until the next call.
  Fields Made(Write write);
  // As it was last announced.
  Fields Announced(const ShardState& shard, const AlertKey& key);
  void WriteAlert(const ShardState& shard, const Fields& alert, JsonWriter& json,
                  std::string_view cause = {});
  void AppendRaise(const ShardState& shard, const Fields& alert, Instant now, bool initial);
  void Append(const OwnKind& kind, std::string_view shard, std::string_view acct, Instant now,
              Write write_fields, bool tombstone = false);
  void Append(const Envelope& envelope, Write write_fields);

  State& state_;
  EventLog& log_;
  Archive& archive_;
  RemovalRoute account_removals_;
  std::string made_;
  simdjson::dom::parser parser_;
};

}  // namespace shardwire::watch
