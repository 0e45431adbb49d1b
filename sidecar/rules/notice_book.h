// What each account of a shard has been told, and has yet to be. Only the fold changes it.
#pragma once

#include <optional>
#include <string>

#include "rules/alert.h"
#include "rules/table.h"

namespace shardwire::rules {

inline constexpr std::size_t kMaxOutcomes = 50'000;

// Names an item of a notice. An account's items stand together.
struct ItemKey {
  std::string acct;
  AlertRule rule{};
  Serial serial = 0;
  std::string ip;  // Only for a new address.

  auto operator<=>(const ItemKey&) const = default;  // NOLINT(modernize-use-nullptr)
  static void Members(auto& self, auto& archive) {
    archive(1, self.acct)(2, self.rule)(3, self.serial)(4, self.ip);
  }
};

struct News {
  Instant stated_at;
  std::optional<Instant> told_at;
  std::optional<Instant> waiting_since;
  std::optional<Instant> reclaim_by;  // An outcome has no due date, but its goods may have one.
  std::optional<Instant> not_before;

  static void Members(auto& self, auto& archive) {
    archive(1, self.stated_at)(2, self.told_at)(3, self.waiting_since)(4, self.reclaim_by)(
        5, self.not_before);
  }
};

struct Outcome {
  News news;
  Alert alert;
  std::string members;  // `outcome` and what goes with it, as a JSON object.

  static void Members(auto& self, auto& archive) {
    archive(1, self.news)(2, self.alert)(3, self.members);
  }
};

struct Notice {
  Position position = 0;  // Of its latest event, if it has had one.
  std::optional<Instant> news_at;
  Instant sent_at;
  std::optional<Instant> send_at;  // Where its items have changed since.

  static void Members(auto& self, auto& archive) {
    archive(1, self.position)(2, self.news_at)(3, self.sent_at)(4, self.send_at);
  }
};

struct NoticeBook {
  // An entry's timer is no later than its next event,
  Table<std::string, Notice> notices;
  // unused, since the alert has its own,
  Table<ItemKey, News> standing;
  // when it is dropped,
  Table<ItemKey, Outcome> outcomes;
  // and when the quiet after the account's last news ends.
  Table<std::string, Instant> quiet;

  Instant older_news;  // The latest that `quiet` has let go.
  bool begun = false;  // False only in a checkpoint from before there were notices.

  static void Members(auto& self, auto& archive) { archive(1, self.older_news)(2, self.begun); }
};

template <typename Value, typename Visit>
void ForEachItemOf(const Table<ItemKey, Value>& table, const std::string& acct, Visit visit) {
  table.ForEachFrom({acct}, [&](const ItemKey& key, const Value& value) {
    if (key.acct == acct) visit(key, value);
    return key.acct == acct;
  });
}

}  // namespace shardwire::rules
