// A standing alert, and an account's news of it. All that it says is in its latest event.
#pragma once

#include <string>

#include "catalog/things.h"
#include "event/cursor.h"
#include "watch/table.h"

namespace shardwire::watch {

// An account's alerts stand together.
struct AlertKey {
  Word acct;
  Symbol rule;   // For an outcome of a thing, the thing's name.
  Word subject;  // The thing's key, or a new address.

  auto operator<=>(const AlertKey&) const = default;  // NOLINT(modernize-use-nullptr)
  template <typename H>
  friend H AbslHashValue(H hash, const AlertKey& key) {
    return H::combine(std::move(hash), key.acct, key.rule, key.subject);
  }
  static void Members(auto& self, auto& archive) {
    archive(1, self.acct)(2, self.rule)(3, self.subject);
  }
};

// From the shard's own time and count, so that a replay gives the ids that the live run gave.
struct AlertId {
  static AlertId Parse(std::string_view text);
  std::string Text(std::string_view shard, Symbol rule) const {
    return Cat(shard, ".", rule.view(), ".", millis, ".", number);
  }

  std::int64_t millis = 0;
  std::int64_t number = 0;

  bool operator==(const AlertId&) const = default;
  static void Members(auto& self, auto& archive) { archive(1, self.millis)(2, self.number); }
};

struct News {
  Instant stated_at;
  Date told_at;
  Date waiting_since;
  Date not_before;

  static void Members(auto& self, auto& archive) {
    archive(1, self.stated_at)(2, self.told_at)(3, self.waiting_since)(5, self.not_before);
  }
};

struct Alert {
  Position position = 0;  // Of the event that last announced it.
  AlertId id;
  Date due_at;
  Date raised_for;  // Its date when it was last raised.
  News news;
  Symbol level;
  bool marked = false;
  bool clock_went_back = false;  // Since it was announced.
  bool listed = false;           // In its account's notice.

  static void Members(auto& self, auto& archive) {
    archive(1, self.position)(2, self.id)(3, self.due_at)(4, self.raised_for)(5, self.news);
    archive(6, self.level)(7, self.marked)(8, self.clock_went_back)(9, self.listed);
  }
};

struct Outcome {
  News news;
  Date reclaim_by;   // It has no due date, but its goods may have one.
  std::string item;  // As a JSON object.

  static void Members(auto& self, auto& archive) {
    archive(1, self.news)(2, self.reclaim_by)(3, self.item);
  }
};

template <typename Value, typename Visit>
void ForEachOf(const Table<AlertKey, Value>& table, const Word& acct, Visit visit) {
  table.ForEachFrom({acct}, [&](const AlertKey& key, const Value& value) {
    if (key.acct == acct) visit(key, value);
    return key.acct == acct;
  });
}

template <typename Value>
std::vector<AlertKey> KeysOf(const Table<AlertKey, Value>& table, const Word& acct) {
  std::vector<AlertKey> keys;
  ForEachOf(table, acct, [&keys](const AlertKey& key, const Value&) { keys.push_back(key); });
  return keys;
}

}  // namespace shardwire::watch
