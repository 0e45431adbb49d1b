#pragma once

#include <string>

#include "event/event_log.h"
#include "event/own_kinds.h"
#include "rules/notices.h"
#include "rules/state.h"

namespace shardwire::rules {

// Where the overlay sends the removals that the sidecar works out.
struct RemovalRoute {
  std::string topic;
  bool tombstone = true;
};

struct Outlets {
  RemovalRoute house_removals{"houses"};
  RemovalRoute vendor_removals{"vendors"};
  RemovalRoute account_removals{"logins", false};
};

// Writes the events that the rules decide on. Each is read back from its own bytes into the state,
// just as it would be after a restart.
class Announcer {
 public:
  Announcer(State& state, EventLog& log, Outlets outlets)
      : state_(state), log_(log), outlets_(std::move(outlets)) {}

  // An alert with no id is given one.
  void Raise(const ShardState& shard, Alert alert, Instant now, bool initial = false);
  void Update(const ShardState& shard, const Alert& alert, Instant now);
  void Clear(const ShardState& shard, const Alert& alert, Instant now, std::string_view cause,
             std::string_view more = "{}");
  void Removed(const ShardState& shard, Of of, Serial serial, Instant now, std::string_view cause);
  void Tombstone(const ShardState& shard, Of of, Serial serial);
  void Tombstone(const ShardState& shard, const TopicKey& key);
  void Replaced(const ShardState& shard, const std::string& acct, Instant now);
  void Erased(std::string_view shard, const std::string& acct, Instant now);
  void Notice(const ShardState& shard, Draft draft, std::optional<Instant> news_at, Instant now);
  // `text` is from NoteText.
  void Note(std::string_view shard, std::string_view text);
  void Unconfirmed(const ShardState& shard, const AttemptKey& key, Instant now);

  void ApplyLastEvent();
  const RemovalRoute& RouteOf(Of of) const {
    return of == Of::kHouses ? outlets_.house_removals : outlets_.vendor_removals;
  }

 private:
  void Append(std::string_view kind, const Route& route, Instant now,
              absl::FunctionRef<void(JsonWriter&)> write_fields);
  void AppendAlert(const OwnKind& kind, const ShardState& shard, const Alert& alert, Instant now,
                   absl::FunctionRef<void(JsonWriter&)> write_more);

  State& state_;
  EventLog& log_;
  Outlets outlets_;
  FactReader reader_;
};

}  // namespace shardwire::rules
