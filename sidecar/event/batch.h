// Consecutive events as the journal stores them. docs/internals/journal.md gives the layout.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/instant.h"
#include "event/cursor.h"

namespace shardwire {

// What the fold must know of an event that its JSON does not say.
enum class Origin : std::uint8_t {
  kSidecar,
  kFrame,
  kFrameOnNewClock,  // Its time sets the shard's clock, even backwards.
  kCopy,             // An earlier event again, for Kafka alone.
  kGuestFrame,       // From a plain link, while a reliable one holds the shard's name.
  kNote,             // For the fold alone. An empty one stands for an event that is lost or erased.
  kTombstone,        // For Kafka, and for the fold too where it is `kept`.
  kCarried,  // From a journal that was replaced. For the outputs alone: a note tells the fold.
  kAmended,  // A key's latest event, less what was erased. It takes that one's place, and is no
             // news.
};

// Where an event goes. It is stored with the event, so a changed overlay never reroutes one.
struct Route {
  std::string_view topic;  // The short name, such as "houses".
  std::string_view shard;
  std::string_view subject;
  bool tombstone = false;  // Whether one follows the event.
  Origin origin = Origin::kSidecar;
  bool kept =
      false;  // Of a shard's own kind on a compacted topic: the state keeps each key's latest.

  // Its event has no subject, and its own id stands in.
  bool IsKeyless() const { return subject.starts_with('#'); }
};

// Every event of every format starts with these, each followed by its value.
inline constexpr std::string_view kBeforeId = R"({"specversion":"1.0","id":")";
inline constexpr std::string_view kBeforeShard = R"(","source":"/shards/)";
inline constexpr std::string_view kBeforeType = R"(","type":")";

struct Record {
  Position position = 0;
  std::string_view topic;
  std::string_view key;  // <shard>/<subject>, or <shard>.
  bool tombstone = false;
  Origin origin = Origin::kSidecar;
  std::string_view event;
  bool kept = false;

  // Whether websites get it, as news.
  bool is_event() const {
    return origin != Origin::kCopy && origin != Origin::kNote && origin != Origin::kTombstone;
  }
  // Both have a fixed place at the start of the text. A note has only a type, and a tombstone
  // neither.
  std::string_view id() const;
  std::string_view type() const;
  std::string_view shard() const { return key.substr(0, key.find('/')); }
  Route route() const {
    return {topic,     shard(), key.substr(std::min(key.size(), shard().size() + 1)),
            tombstone, origin,  kept};
  }
};

// An event's `id`, which is the cursor just after it.
std::string_view IdOf(std::string_view event);

struct Batch {
  Position first = 1;
  std::int64_t count = 0;
  std::string bytes;
  std::size_t copied_bytes = 0;  // Of `bytes`, while it is being made.
  Instant stored_at;             // Once it has been read back.

  Position last() const { return first + count - 1; }
  bool Holds(Position position) const { return position >= first && position <= last(); }

  // `write_event` appends the event's JSON to the string that it is given. The result
  // lives until the batch changes.
  Record Append(const Route& route, absl::FunctionRef<void(std::string&)> write_event);
  Record Append(const Route& route, std::string_view event);

  // Visits the records past `after`, until `visit` returns false. Returns whether it never did.
  bool ForEach(Position after, absl::FunctionRef<bool(const Record&)> visit) const;
};

using SharedBatch = std::shared_ptr<const Batch>;

// What is stored of one boot of one shard.
struct LinkMark {
  struct Run {
    std::int64_t first = 0;
    std::int64_t last = 0;

    static void Members(auto& self, auto& archive) { archive(1, self.first)(2, self.last); }
  };

  std::string shard;
  std::string boot_id;
  std::int64_t seq = 0;   // What is acked. It goes back where a skipped number comes later.
  std::vector<Run> runs;  // The stored numbers, in order. None stands for 1 to `seq`.
};

// An emitter resumes only its current boot; a few more cover test copies that come and go.
inline constexpr std::size_t kBootsKeptPerShard = 16;

}  // namespace shardwire
