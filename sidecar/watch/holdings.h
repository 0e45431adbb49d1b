// All that one shard has of one thing, such as its houses. Only what the rules read is kept here.
// The rest is in each one's latest event, which retention keeps.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "event/cursor.h"
#include "watch/state_query.h"
#include "watch/table.h"

namespace shardwire::watch {

inline constexpr std::size_t kMaxEntities = 500'000;

// What one rule has read in the latest event.
struct Reading {
  Date due_at;
  Symbol rule;
  Symbol stage;
  bool marked = false;
  bool has_had_date = false;
  bool by_new_boot = false;  // A new boot has stated the date, and it has not moved since.
  bool alerting = false;

  static void Members(auto& self, auto& archive) {
    archive(1, self.due_at)(2, self.rule)(3, self.stage)(4, self.marked)(5, self.has_had_date);
    archive(6, self.by_new_boot)(7, self.alerting);
  }
};

// What only a few need.
struct Past {
  struct Raise {
    Symbol rule;
    Symbol level;
    Instant at;

    static void Members(auto& self, auto& archive) {
      archive(1, self.rule)(2, self.level)(3, self.at);
    }
  };
  // Why the standing alerts must go. It lasts only until their clears, in the same commit.
  struct Ending {
    bool removed = false;  // Else it has another owner,
    Word former;           // and the alerts are still this one's.
    std::string removal;   // What the clears add, as a JSON object.

    static void Members(auto& self, auto& archive) {
      archive(1, self.removed)(2, self.former)(3, self.removal);
    }
  };

  Date appeared_at;                      // Where it was first seen outside a sweep.
  Instant stated_at;                     // When a date last moved, or a new boot restated it.
  absl::InlinedVector<Raise, 1> raises;  // The latest of each level of a countdown.
  std::unique_ptr<Ending> ending;
  bool rejected = false;  // A later frame of it was.
  Position stated = 0;    // Where its latest event is an amended one.

  static void Members(auto& self, auto& archive) {
    archive(1, self.appeared_at)(2, self.stated_at)(3, self.raises)(4, self.ending)(5, self.stated);
    archive(6, self.rejected);
  }
};

// One house, or one of any other thing.
struct Entity {
  const Reading* ReadingOf(Symbol rule) const {
    const auto* const found = std::ranges::find(readings, rule, &Reading::rule);
    return found == readings.end() ? nullptr : found;
  }
  // Makes it where there is none.
  Reading& EditReading(Symbol rule) {
    auto* const found = std::ranges::find(readings, rule, &Reading::rule);
    return found != readings.end() ? *found : readings.emplace_back(Reading{.rule = rule});
  }
  // Where the shard last stated it.
  Position stated() const { return past && past->stated != 0 ? past->stated : position; }
  bool has_alert() const { return std::ranges::any_of(readings, &Reading::alerting); }
  const Past::Ending* ending() const { return past ? past->ending.get() : nullptr; }
  const Word& alerted() const { return ending() != nullptr ? ending()->former : acct; }
  Past& EditPast() { return *(past ? past : past = std::make_unique<Past>()); }

  Position position = 0;  // Of its latest event.
  Word acct;
  absl::InlinedVector<Reading, 2> readings;
  std::unique_ptr<Past> past;

  static void Members(auto& self, auto& archive) {
    archive(1, self.position)(2, self.acct)(3, self.readings)(4, self.past);
  }
};

// A sweep proves absence only where nothing of it can have been lost.
struct Sweep {
  // `count` is what its end says.
  bool IsComplete(std::optional<std::int64_t> count) const {
    // An emitter may or may not count a key whose only frame was its removal.
    const auto only_removed =
        std::ranges::count_if(removed, [this](std::uint64_t key) { return !listed.contains(key); });
    return sound && (count == std::ssize(listed) || count == std::ssize(listed) + only_removed);
  }

  bool open = false;
  bool sound = false;    // Nothing has voided it.
  bool closing = false;  // It was complete, and what it lacked may have yet to be removed.
  absl::flat_hash_set<std::uint64_t> listed;  // Each key's StableHash.
  absl::flat_hash_set<std::uint64_t> removed;
  Position began_at = 0;

  static void Members(auto& self, auto& archive) {
    archive(1, self.open)(2, self.sound)(3, self.listed)(4, self.removed)(5, self.closing);
    archive(6, self.began_at);
  }
};

struct Holdings {
  bool InFirstSweep() const { return sweep.open && !swept_before; }

  Table<Word, Entity> table;
  Sweep sweep;
  bool swept_before = false;
  Position whole_since = 0;  // Where the last complete sweep began.
  Position doubted_at = 0;   // What was last stated before this event raises nothing.
  Doubt doubt{};
  bool is_off = false;         // The shard has said that it does not send them,
  Position turned_off_at = 0;  // and this is the last event about them from such a time.
  std::string topic;

  // All but the table.
  static void Members(auto& self, auto& archive) {
    archive(1, self.sweep)(2, self.swept_before)(3, self.doubted_at)(4, self.doubt)(5, self.topic);
    archive(6, self.turned_off_at)(7, self.is_off)(8, self.whole_since);
  }
};

// A compacted topic's kinds that are of no thing have holdings too, with no rules and no owners.
inline Symbol NameOfUnwatched(std::string_view topic) { return Symbol(Cat("/", topic)); }

}  // namespace shardwire::watch
