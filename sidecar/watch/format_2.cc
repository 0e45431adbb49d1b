#include "watch/format_2.h"

#include "json/writer.h"
#include "watch/notice_fold.h"

namespace shardwire::watch::format_2 {
namespace {

constexpr std::array kRules = {"vendor-dismissal",     "house-decay",       "login-failures",
                               "login-after-failures", "login-new-address", "shard-down",
                               "house-condemned",      "vendor-house-decay"};
constexpr std::array kStages = {"Ageless", "LikeNew", "Slightly",  "Somewhat",         "Fairly",
                                "Greatly", "IDOC",    "Collapsed", "DemolitionPending"};

AlertKey KeyFor(const std::string& acct, std::size_t rule, Serial serial, const std::string& ip) {
  AlertKey key{acct, Symbol(kRules.at(rule)), FormatSerial(serial)};
  if (catalog::IsLoginRule(key.rule) || key.rule == catalog::kShardDown)
    key.subject = key.rule == catalog::kLoginNewAddress ? ip : "";
  return key;
}

struct OldAlert {
  std::string id, level, acct, shown, map, ip, dismissal_cause;
  std::size_t rule = 0;
  std::optional<Serial> serial;
  Alert alert;

  static void Members(auto& self, auto& archive) {
    archive(1, self.id)(2, self.rule)(3, self.level)(4, self.acct)(5, self.serial)(6, self.shown);
    archive(8, self.map)(9, self.ip)(10, self.alert.due_at)(11, self.dismissal_cause);
    archive(12, self.alert.position)(13, self.alert.raised_for)(14, self.alert.marked)(
        15, self.alert.clock_went_back);
  }
};

struct OldRaise {
  Past::Raise raise{Symbol(kRules[0])};

  static void Members(auto& self, auto& archive) { archive(1, self.raise.level)(2, self.raise.at); }
};

struct OldProperty {
  Entity entity;
  Past past;
  Reading first;      // Of its collapse or dismissal,
  Reading condemned;  // and of house-condemned.
  std::size_t stage = 0;
  std::vector<OldRaise> raises;
  std::array<std::optional<OldAlert>, 2> alerts;

  static void Members(auto& self, auto& archive) {
    archive(1, self.entity.position)(2, self.entity.acct)(6, self.first.due_at)(7, self.stage);
    archive(10, self.past.appeared_at)(11, self.raises)(12, self.alerts[0])(13,
                                                                            self.past.stated_at);
    archive(14, self.first.by_new_boot)(15, self.alerts[1])(16, self.condemned.due_at);
    archive(17, self.condemned.marked)(18, self.condemned.has_had_date);
  }
};

struct OldHoldings {
  bool open = false, sound = false, swept_before = false;
  std::vector<Serial> listed, removed;
  Position doubted_at = 0;
  struct OldSweep {
    OldHoldings& of;

    static void Members(auto& self, auto& archive) {
      archive(1, self.of.open)(2, self.of.sound)(3, self.of.listed)(4, self.of.removed);
    }
  };

  static void Members(auto& self, auto& archive) {
    OldSweep sweep{self};
    archive(1, sweep)(2, self.swept_before)(3, self.doubted_at);
  }
};

struct OldShard {
  struct Book {
    Instant older_news;

    static void Members(auto& self, auto& archive) { archive(1, self.older_news); }
  };
  std::optional<OldAlert> down;
  std::array<OldHoldings, 2> holdings;
  std::optional<Book> book;  // Absent in format 1.

  static void Members(auto& self, auto& archive) {
    archive(7, self.down)(8, self.holdings[0])(9, self.holdings[1])(13, self.book);
  }
};

struct OldItemKey {
  std::string acct, ip;
  std::size_t rule = 0;
  Serial serial = 0;

  static void Members(auto& self, auto& archive) {
    archive(1, self.acct)(2, self.rule)(3, self.serial)(4, self.ip);
  }
};

struct OldOutcome {
  News news;
  OldAlert alert;
  std::string members;

  static void Members(auto& self, auto& archive) {
    archive(1, self.news)(2, self.alert)(3, self.members);
  }
};

struct OldTopicKey {
  std::string topic, subject;

  static void Members(auto& self, auto& archive) { archive(1, self.topic)(2, self.subject); }
};

Holdings& HoldingsFor(ShardState& shard, bool houses) {
  const char* const name = houses ? "houses" : "vendors";
  Holdings& holdings = shard.holdings[Symbol(name)];
  if (holdings.topic.empty()) holdings.topic = name;
  return holdings;
}

// Its news may have been loaded before it.
AlertKey Put(const OldAlert& old, State& state, ShardState& shard) {
  AlertKey key = KeyFor(old.acct, old.rule, old.serial.value_or(0), old.ip);
  Alert& alert = shard.alerts.Edit(key);
  const Alert before = std::exchange(alert, old.alert);
  alert.id = AlertId::Parse(old.id);
  alert.level = Symbol(old.level);
  alert.news = before.news;
  alert.listed = before.listed;
  if (shard.has_no_notices) NoticeFold(state, shard).Adopt(key);
  return key;
}

void LoadShard(tagged::Reader in, State& state, ShardState& shard) {
  OldShard old;
  tagged::Reader{in}(2, shard);
  in(2, old);
  shard.has_no_notices = !old.book;
  if (old.book) shard.older_news = old.book->older_news;
  shard.down = old.down.has_value();
  if (old.down) Put(*old.down, state, shard);
  for (const bool houses : {true, false}) {
    const OldHoldings& from = old.holdings.at(houses ? 0 : 1);
    Holdings& holdings = HoldingsFor(shard, houses);
    holdings.sweep = {from.open, from.sound};
    for (const Serial serial : from.listed)
      holdings.sweep.listed.insert(StableHash(FormatSerial(serial)));
    for (const Serial serial : from.removed)
      holdings.sweep.removed.insert(StableHash(FormatSerial(serial)));
    holdings.swept_before = from.swept_before;
    holdings.doubted_at = from.doubted_at;
  }
}

void LoadProperty(tagged::Reader& in, bool is_house, State& state, ShardState& shard) {
  Serial serial = 0;
  OldProperty old;
  in(2, serial)(4, old);
  Entity& entity = HoldingsFor(shard, is_house).table.Edit(FormatSerial(serial)) =
      std::move(old.entity);
  shard.roster->See(entity.acct, {});
  old.first.rule = Symbol(kRules.at(is_house ? 1 : 0));
  old.first.has_had_date = bool{old.first.due_at};
  old.first.marked = old.condemned.marked;
  old.condemned.rule = Symbol(kRules.at(is_house ? 6 : 7));
  old.condemned.by_new_boot = old.first.by_new_boot;
  (is_house ? old.first : old.condemned).stage = Symbol(kStages.at(old.stage));
  entity.readings = {old.first, old.condemned};
  for (const OldRaise& one : old.raises) old.past.raises.push_back(one.raise);
  if (old.past.appeared_at || !old.raises.empty()) entity.EditPast() = std::move(old.past);
  for (const std::optional<OldAlert>& alert : old.alerts) {
    if (alert) entity.EditReading(Put(*alert, state, shard).rule).alerting = true;
  }
}

void LoadOutcome(const OldItemKey& old_key, const OldOutcome& old, Date wake, ShardState& shard) {
  AlertKey key = KeyFor(old_key.acct, old_key.rule, old_key.serial, old_key.ip);
  if (!catalog::IsLoginRule(key.rule)) key.rule = Symbol(old_key.rule == 0 ? "vendors" : "houses");
  Outcome& outcome = shard.outcomes.Edit(key) = {old.news};
  const OldAlert& alert = old.alert;
  JsonWriter(outcome.item)
      .BeginObject()
      .Field("alertId", alert.id)
      .Field("rule", kRules.at(alert.rule))
      .Field("acct", alert.acct)
      .FieldUnlessEmpty("serial", alert.serial ? FormatSerial(*alert.serial) : "")
      .MembersOf(alert.shown)
      .FieldUnlessEmpty("map", alert.map)
      .FieldUnlessEmpty("ip", alert.ip)
      .FieldUnlessEmpty("dismissalCause", alert.dismissal_cause)
      .MembersOf(old.members)
      .EndObject();
  simdjson::dom::parser parser;
  outcome.reclaim_by = Fields(parser.parse(outcome.item).value()).Time("reclaimBy");
  shard.outcomes.SetWake(key, wake);
}

}  // namespace

void LoadEntry(tagged::Tag tag, tagged::Reader& in, State& state, ShardState& shard) {
  Date wake;
  OldItemKey item;
  if (tag == 0) LoadShard(in, state, shard);
  if (tag == 1 || tag == 2) LoadProperty(in, tag == 1, state, shard);
  if (OldAlert alert; tag == 5) {
    in(3, wake)(4, alert);
    shard.alerts.SetWake(Put(alert, state, shard), wake);
  }
  if (tag == 9) {
    in(2, item);
    Alert& alert = shard.alerts.Edit(KeyFor(item.acct, item.rule, item.serial, item.ip));
    alert.listed = true;
    in(4, alert.news);
  }
  if (OldOutcome outcome; tag == 10) {
    in(2, item)(3, wake)(4, outcome);
    LoadOutcome(item, outcome, wake, shard);
  }
  if (OldTopicKey key; tag == 12) {
    in(2, key);
    Holdings& holdings = shard.holdings[NameOfUnwatched(key.topic)];
    holdings.topic = key.topic;
    in(4, holdings.table.Edit(key.subject).position);
  }
}

}  // namespace shardwire::watch::format_2
