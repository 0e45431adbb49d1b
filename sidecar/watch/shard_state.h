// What is known of one shard. Only the fold changes it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "watch/alert.h"
#include "watch/holdings.h"
#include "watch/roster.h"

namespace shardwire::watch {

// The bounds on one shard's state. docs/alerts.md says what happens at each.
inline constexpr std::size_t kMaxAttempts = 5'000;
inline constexpr std::size_t kMaxFailingAccounts = 20'000;
inline constexpr std::size_t kMaxLoginAlerts = 20'000;
inline constexpr std::size_t kMaxKnownAccounts = 50'000;
inline constexpr std::size_t kMaxRecentAccounts = 10'000;
inline constexpr std::size_t kMaxRecentLogins = 10;
inline constexpr std::size_t kMaxRejectionCauses = 10;
inline constexpr std::size_t kMaxLinkCodes = 10'000;
inline constexpr std::size_t kMaxAddresses = 16;
inline constexpr std::size_t kMaxAccountBytes = 64;
inline constexpr std::size_t kMaxOutcomes = 50'000;

struct AttemptKey {
  Word acct;  // In lower case.
  Word ip;
  Position position = 0;

  auto operator<=>(const AttemptKey&) const = default;  // NOLINT(modernize-use-nullptr)
  template <typename H>
  friend H AbslHashValue(H hash, const AttemptKey& key) {
    return H::combine(std::move(hash), key.position);
  }
  static void Members(auto& self, auto& archive) {
    archive(1, self.acct)(2, self.ip)(3, self.position);
  }
};

struct Attempt {
  std::string typed_acct;
  std::string via;
  Instant at;

  static void Members(auto& self, auto& archive) {
    archive(1, self.typed_acct)(2, self.via)(3, self.at);
  }
};

struct LinkCode {
  Word acct;  // Empty once it is void.
  Instant expires_at;
  bool used = false;

  static void Members(auto& self, auto& archive) {
    archive(1, self.acct)(2, self.expires_at)(3, self.used);
  }
};

struct RejectionCause {
  std::string name;  // Its code, kind and pointer.
  std::int64_t count = 0;
  Instant since;
  Position position = 0;  // Of the latest,
  Instant last_at;        // and the shard's clock then.

  std::string_view kind() const {
    const std::string_view rest = std::string_view(name).substr(name.find(' ') + 1);
    return rest.substr(0, rest.find(' '));
  }
  static void Members(auto& self, auto& archive) {
    archive(1, self.name)(2, self.count)(3, self.since)(4, self.position)(5, self.last_at);
  }
};

struct Notice {
  Position position = 0;  // Of its latest event, if it has had one.
  Date news_at;
  Instant sent_at;
  Date send_at;  // Where its items have changed since.

  static void Members(auto& self, auto& archive) {
    archive(1, self.position)(2, self.news_at)(3, self.sent_at)(4, self.send_at);
  }
};

struct ShardState {
  // Makes them where they are new.
  Holdings& HoldingsOf(const catalog::Thing& thing) {
    Holdings& some = holdings[thing.name];
    if (some.topic.empty()) some.topic = thing.topic;
    return some;
  }
  const Entity* Find(Symbol thing, const Word& key) const {
    const auto some = holdings.find(thing);
    return some == holdings.end() ? nullptr : some->second.table.Find(key);
  }
  // Why news of it must wait until the shard has stated it again, if it must.
  std::optional<Doubt> DoubtOf(const Holdings& some, const Entity& entity) const {
    if (entity.stated() <= some.doubted_at) return some.doubt;
    return entity.stated() <= upgraded_at ? std::optional(Doubt::kUpgrade) : std::nullopt;
  }
  // False after most frames, which spares them Processor::Advance.
  bool HasWorkAt(Instant now) const {
    return releasing || attempts.IsDue(now, kMaxAttempts) || alerts.IsDue(now, kMaxLoginAlerts) ||
           notices.IsDue(now) || std::ranges::any_of(holdings, [now](const auto& some) {
             return some.second.sweep.closing || some.second.table.IsDue(now);
           });
  }
  // Whether nothing has shown that it is cured: a new boot, a whole sweep without it, or the time
  // in which the next sweep would have come.
  bool Stands(const RejectionCause& cause, const catalog::Things& things) const {
    const catalog::Thing* thing = things.OfKind(cause.kind());
    const auto some = thing != nullptr ? holdings.find(thing->name) : holdings.end();
    return cause.position > booted_at && clock < cause.last_at + std::chrono::hours(7) &&
           (some == holdings.end() || cause.position > some->second.whole_since);
  }
  // The account's next news must be later than this.
  Instant LastNewsOf(const Word& acct) const {
    const Instant* own = quiet.Find(acct);
    return std::max(own != nullptr ? *own : older_news, roster->news_floor);
  }
  // Of any account.
  Instant LatestNews() const {
    Instant latest = LastNewsOf({});
    quiet.ForEach([&latest](const Word&, Instant own) { latest = std::max(latest, own); });
    return latest;
  }

  std::string name;
  Roster* roster = nullptr;
  Position upgraded_at = 0;     // The last event from before there were notices.
  bool has_no_notices = false;  // While a checkpoint from that time is loaded.
  std::string boot_id;
  Instant clock;
  bool clock_set = false;  // False from a new boot until its first frame.
  std::int64_t dropped = 0;
  std::optional<std::int64_t> online;
  std::string words_problem;  // Why its items have only class names, if they have.
  std::optional<Millis> heartbeat;
  std::int64_t alerts_opened = 0;
  std::string shutdown;    // How this boot said that it ended, if it did.
  Position booted_at = 0;  // This boot's first hello.
  bool behind = false;     // The last frame was far behind the clock.
  bool saving = false;
  bool down = false;
  bool releasing = false;   // Its clock has stopped, and some news may have yet to go out.
  std::int64_t caused = 0;  // Events of our own since its last frame.
  Instant older_news;       // The latest that `quiet` has let go.
  std::vector<RejectionCause> rejection_causes;  // The latest last.

  std::map<Symbol, Holdings> holdings;  // By each thing's name.
  // An entry's timer is when it is reported as unconfirmed,
  Table<AttemptKey, Attempt> attempts;
  // when its latest failure leaves the window,
  Table<Word, std::vector<Instant>> failures;
  // when a login alert expires,
  Table<AlertKey, Alert> alerts;
  // no later than the account's next notice,
  Table<Word, Notice> notices;
  // when it is dropped,
  Table<AlertKey, Outcome> outcomes;
  // when the quiet after the account's last news ends,
  Table<Word, Instant> quiet;
  // and when the account last logged in. These hold hashes and events, the latest last.
  Table<Word, std::vector<std::uint64_t>> addresses;
  Table<Word, std::vector<Position>> recent_logins;
  Table<Word, LinkCode> link_codes;  // By their hashes.

  // All but the tables. watch/format_2.cc reads the tags that are missing here.
  static void Members(auto& self, auto& archive) {
    archive(1, self.boot_id)(2, self.clock)(3, self.clock_set)(4, self.dropped)(5, self.heartbeat);
    archive(6, self.alerts_opened)(10, self.shutdown)(11, self.booted_at)(12, self.behind);
    archive(14, self.online)(15, self.rejection_causes)(16, self.saving)(17, self.down);
    archive(18, self.releasing)(19, self.caused)(20, self.older_news)(21, self.words_problem);
  }
  // Each with the tag of its entries in a checkpoint.
  void ForEachTable(auto visit) {
    visit(3, attempts);
    visit(4, failures);
    visit(6, addresses);
    visit(7, link_codes);
    visit(8, notices);
    visit(11, quiet);
    visit(13, recent_logins);
    visit(14, alerts);
    visit(15, outcomes);
  }
};

}  // namespace shardwire::watch
