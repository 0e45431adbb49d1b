// What is known of one shard. Only the fold changes it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "event/decay_stage.h"
#include "rules/alert.h"
#include "rules/fact.h"
#include "rules/notice_book.h"
#include "rules/roster.h"
#include "rules/state_query.h"
#include "rules/table.h"

namespace shardwire::rules {

// The bounds on one shard's state. docs/alerts.md says what happens at each.
inline constexpr std::size_t kMaxProperties = 500'000;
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

// A house or a vendor.
struct Property {
  struct Raise {
    std::string level;
    Instant at;
    static void Members(auto& self, auto& archive) { archive(1, self.level)(2, self.at); }
  };
  // Why the standing alerts must go. It lasts only until their clears, in the same commit.
  enum class Ending : std::uint8_t { kNone, kRemoved, kTransferred };

  std::unique_ptr<Alert>& AlertOf(AlertRule rule) { return IsSecond(rule) ? second_alert : alert; }
  const Alert* AlertOf(AlertRule rule) const {
    return (IsSecond(rule) ? second_alert : alert).get();
  }
  std::array<Alert*, 2> alerts() const { return {alert.get(), second_alert.get()}; }
  bool has_alert() const { return alert || second_alert; }
  static bool IsSecond(AlertRule rule) { return rule >= AlertRule::kHouseCondemned; }

  Position position = 0;  // Of its latest event.
  std::string acct;
  Shown shown;
  std::string map;
  std::optional<Instant> due_at;  // Of its collapse or dismissal.
  std::optional<Instant> condemn_at;
  std::optional<Instant> appeared_at;  // Where it was first seen outside a sweep.
  Instant stated_at;                   // When a date last moved, or a new boot restated it,
  bool by_new_boot = false;            // and which of the two it was.
  Stage stage = Stage::kAgeless;       // For a vendor, that of another account's house around it.
  bool lease_ends = false;
  bool cause_unknown = false;
  bool condemned = false;
  bool has_had_condemn_at = false;
  Ending ending = Ending::kNone;
  std::vector<Raise> raises;  // The latest of each level of vendor-dismissal.
  std::unique_ptr<Alert> alert;
  std::unique_ptr<Alert> second_alert;
  std::unique_ptr<std::string> removal;  // What the clears add, as a JSON object.

  static void Members(auto& self, auto& archive) {
    archive(1, self.position)(2, self.acct)(3, self.shown)(5, self.map)(6, self.due_at);
    archive(7, self.stage)(8, self.lease_ends)(9, self.ending)(10, self.appeared_at);
    archive(11, self.raises)(12, self.alert)(13, self.stated_at)(14, self.by_new_boot);
    archive(15, self.second_alert)(16, self.condemn_at)(17, self.condemned);
    archive(18, self.has_had_condemn_at)(19, self.removal)(20, self.cause_unknown);
  }
};

struct Sweep {
  bool open = false;
  bool sound = false;  // Nothing has voided it.
  absl::flat_hash_set<Serial> listed;
  absl::flat_hash_set<Serial> removed;

  static void Members(auto& self, auto& archive) {
    archive(1, self.open)(2, self.sound)(3, self.listed)(4, self.removed);
  }
};

// All the houses, or all the vendors.
struct Holdings {
  Table<Serial, Property> table;
  Sweep sweep;
  bool swept_before = false;
  Position doubted_at = 0;  // What was last stated before this event raises nothing.
  Doubt doubt{};

  bool InFirstSweep() const { return sweep.open && !swept_before; }
  static void Members(auto& self, auto& archive) {
    archive(1, self.sweep)(2, self.swept_before)(3, self.doubted_at)(4, self.doubt);
  }
};

struct AttemptKey {
  std::string acct;  // In lower case.
  std::string ip;
  Position position = 0;

  auto operator<=>(const AttemptKey&) const = default;  // NOLINT(modernize-use-nullptr)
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

struct LoginAlertKey {
  std::string acct;
  AlertRule rule{};
  std::string ip;  // Only for a new address: an account may have several of those at once.

  static LoginAlertKey For(const Alert& alert) {
    return {alert.acct, alert.rule, alert.rule == AlertRule::kLoginNewAddress ? alert.ip : ""};
  }
  auto operator<=>(const LoginAlertKey&) const = default;  // NOLINT(modernize-use-nullptr)
  static void Members(auto& self, auto& archive) {
    archive(1, self.acct)(2, self.rule)(3, self.ip);
  }
};

struct TopicKey {
  std::string topic;
  std::string subject;

  auto operator<=>(const TopicKey&) const = default;  // NOLINT(modernize-use-nullptr)
  static void Members(auto& self, auto& archive) { archive(1, self.topic)(2, self.subject); }
};

struct LinkCode {
  std::string acct;  // Empty once it is void.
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
  Position position = 0;  // Of the latest.

  static void Members(auto& self, auto& archive) {
    archive(1, self.name)(2, self.count)(3, self.since)(4, self.position);
  }
};

// Of a rule about a house or a vendor.
inline Of HoldingsOf(AlertRule rule) {
  return rule == AlertRule::kHouseDecay || rule == AlertRule::kHouseCondemned ? Of::kHouses
                                                                              : Of::kVendors;
}

struct ShardState {
  Holdings& holdings(Of of) { return of == Of::kHouses ? houses : vendors; }
  const Holdings& holdings(Of of) const { return of == Of::kHouses ? houses : vendors; }

  // Why news of it must wait until the shard has stated it again, if it must.
  std::optional<Doubt> DoubtOf(Of of, const Property& property) const {
    if (property.position <= holdings(of).doubted_at) return holdings(of).doubt;
    return property.position <= upgraded_at ? std::optional(Doubt::kUpgrade) : std::nullopt;
  }
  // The account's next news must be later than this.
  Instant LastNewsOf(const std::string& acct) const {
    const Instant* own = notices.quiet.Find(acct);
    return std::max(own != nullptr ? *own : notices.older_news, roster->news_floor);
  }
  // Of any account.
  Instant LatestNews() const {
    Instant latest = LastNewsOf("");
    notices.quiet.ForEachFrom({}, [&latest](const std::string&, Instant own) {
      latest = std::max(latest, own);
      return true;
    });
    return latest;
  }

  std::string name;
  Roster* roster = nullptr;
  Position upgraded_at = 0;  // The last event from before there were notices.
  std::string boot_id;
  Instant clock;
  bool clock_set = false;  // False from a new boot until its first frame.
  std::int64_t dropped = 0;
  std::optional<std::int64_t> online;
  std::optional<Millis> heartbeat;
  std::int64_t alerts_opened = 0;
  std::optional<Alert> down;
  std::string shutdown;    // How this boot said that it ended, if it did.
  Position booted_at = 0;  // This boot's first hello.
  bool behind = false;     // The last frame was far behind the clock.
  bool saving = false;
  std::vector<RejectionCause> rejection_causes;  // The latest last.

  Holdings houses;
  Holdings vendors;
  // An entry's timer is when it is reported as unconfirmed,
  Table<AttemptKey, Attempt> attempts;
  // when its latest failure leaves the window,
  Table<std::string, std::vector<Instant>> failures;
  // when it expires,
  Table<LoginAlertKey, Alert> login_alerts;
  // and when the account last logged in. An account's addresses are hashes, latest last.
  Table<std::string, std::vector<std::uint64_t>> addresses;

  // The events of an account's latest logins, latest last. The timer is when the last one came.
  Table<std::string, std::vector<Position>> recent_logins;
  Table<std::string, LinkCode> link_codes;  // By their hashes.
  NoticeBook notices;
  Table<TopicKey, Position> kept;  // The latest events of the shard's own compacted kinds.

  // All but the tables.
  static void Members(auto& self, auto& archive) {
    archive(1, self.boot_id)(2, self.clock)(3, self.clock_set)(4, self.dropped)(5, self.heartbeat)(
        6, self.alerts_opened)(7, self.down)(8, self.houses)(9, self.vendors)(10, self.shutdown)(
        11, self.booted_at)(12, self.behind)(13, self.notices)(14, self.online);
    archive(15, self.rejection_causes)(16, self.saving);
  }
  // Each with the tag of its entries in a checkpoint.
  void ForEachTable(auto visit) {
    visit(1, houses.table);
    visit(2, vendors.table);
    visit(3, attempts);
    visit(4, failures);
    visit(5, login_alerts);
    visit(6, addresses);
    visit(7, link_codes);
    visit(8, notices.notices);
    visit(9, notices.standing);
    visit(10, notices.outcomes);
    visit(11, notices.quiet);
    visit(12, kept);
    visit(13, recent_logins);
  }
};

}  // namespace shardwire::rules
