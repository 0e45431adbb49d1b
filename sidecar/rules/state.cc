#include "rules/state.h"

#include <algorithm>

#include "base/counters.h"
#include "base/limits.h"
#include "base/text.h"
#include "event/rejection.h"
#include "rules/derivation.h"
#include "rules/link_codes.h"
#include "rules/logins.h"
#include "rules/notice_fold.h"
#include "rules/sweeps.h"

namespace shardwire::rules {
namespace {

using Type = Fact::Type;

// Less than this is the jitter between two connections, and not worth a walk over the state.
constexpr std::chrono::minutes kStepBack(5);
constexpr std::chrono::hours kFarBehind(1);
constexpr std::size_t kRecentRejections = 20;

void CastDoubt(Holdings& holdings, const Fact& fact, Doubt why) {
  holdings.doubted_at = fact.position;
  holdings.doubt = why;
}

void CastDoubt(ShardState& shard, const Fact& fact, Doubt why) {
  for (const Of of : kBothOf) CastDoubt(shard.holdings(of), fact, why);
  shard.saving = false;  // Its end may be among what is missing.
}

void VoidSweeps(ShardState& shard) {
  for (const Of of : kBothOf) shard.holdings(of).sweep.sound = false;
}

void ApplyOptions(ShardState& shard, const Fact& fact) {
  const Fields options = fact.data.Object("options");
  for (const Of of : kBothOf) {
    if (options.Bool(of == Of::kHouses ? "houses.enabled" : "vendors.enabled").value_or(true))
      continue;
    CastDoubt(shard.holdings(of), fact, Doubt::kTurnedOff);
    shard.holdings(of).sweep = {};
  }
  if (const auto seconds = options.Integer("heartbeatSec"); seconds > 0 && seconds <= 86'400) {
    shard.heartbeat = std::chrono::seconds(*seconds);
  }
}

void ApplyHello(ShardState& shard, const Fact& fact) {
  VoidSweeps(shard);
  if (const std::string_view boot_id = fact.data.Text("bootId"); boot_id != shard.boot_id) {
    shard.boot_id = boot_id;
    shard.clock_set = false;
    shard.dropped = 0;
    shard.online.reset();
    shard.heartbeat.reset();
    shard.shutdown.clear();
    shard.booted_at = fact.position;
    for (const Of of : kBothOf) shard.holdings(of).sweep = {};
    CastDoubt(shard, fact, Doubt::kNewBoot);
  }
  ApplyOptions(shard, fact);
}

void CountRejection(std::vector<RejectionCause>& causes, const Fact& fact) {
  RejectionCause cause{.name = Cat(fact.data.Text("code"), " ", fact.data.Text("frameKind"), " ",
                                   WithoutIndexes(fact.data.Text("pointer"))),
                       .since = fact.time};
  if (const auto known = std::ranges::find(causes, cause.name, &RejectionCause::name);
      known != causes.end()) {
    cause = std::move(*known);
    causes.erase(known);
  }
  ++cause.count;
  cause.position = fact.position;
  causes.push_back(std::move(cause));
  if (causes.size() > kMaxRejectionCauses) causes.erase(causes.begin());
}

void ApplyHeartbeat(ShardState& shard, const Fact& fact) {
  shard.shutdown.clear();
  shard.online = fact.data.Integer("online");
  const std::int64_t dropped = fact.data.Integer("dropped").value_or(shard.dropped);
  if (dropped > std::exchange(shard.dropped, dropped)) CastDoubt(shard, fact, Doubt::kGap);
}

// Times that lie ahead of a clock that has stepped back would hold alerts until it caught up.
void PullBack(Holdings& holdings, Instant now) {
  const auto lies_ahead = [now](Serial, const Property& property) {
    return property.has_alert() || property.appeared_at > now || property.stated_at > now ||
           std::any_of(property.raises.begin(), property.raises.end(),
                       [now](const Property::Raise& raise) { return raise.at > now; });
  };
  for (const Serial serial : holdings.table.KeysWhere(lies_ahead)) {
    Property& property = holdings.table.Edit(serial);
    if (property.appeared_at > now) property.appeared_at = now;
    property.stated_at = std::min(property.stated_at, now);
    for (Alert* alert : property.alerts()) {
      if (alert != nullptr) alert->clock_went_back = true;
    }
    std::erase_if(property.raises, [now](const Property::Raise& raise) { return raise.at > now; });
    holdings.table.SetWake(serial, now);
  }
}

bool HasMoved(std::optional<Instant> from, std::optional<Instant> to, Millis drift) {
  return std::chrono::abs(to.value_or(Instant()) - from.value_or(Instant())) > drift;
}

std::string RemovalOf(const Fields& frame) {
  std::string text;
  JsonWriter json(text);
  json.BeginObject().FieldUnlessEmpty("removal", frame.Text("cause"));
  const std::string_view goods = frame.Text("goods");
  if (goods == "crate" || goods == "inventory" || goods == "ground" || goods == "owner")
    json.Field("goods", goods);
  json.Field("reclaimBy", frame.Time("reclaimBy")).EndObject();
  return text;
}

}  // namespace

ShardState& State::Shard(std::string_view name) {
  if (const auto found = shards_.find(name); found != shards_.end()) return found->second;
  ShardState& shard = shards_[std::string(name)];
  shard.name = name;
  shard.roster = &rosters_[shard.name];
  shard.upgraded_at = upgraded_at_;
  return shard;
}

void State::Apply(const Fact& fact) {
  if (fact.origin == Origin::kCopy || fact.origin == Origin::kCarried ||
      (fact.origin == Origin::kTombstone && !fact.kept))
    return;
  applied_ = fact.position;
  if (fact.type == Type::kErased) return ApplyErasure(fact);
  if (fact.origin == Origin::kNote) return ApplyNote(fact);
  ShardState& shard = Shard(fact.shard);
  shard.notices.begun = true;
  if (fact.kept) Keep(shard, *fact.kept, fact.position);
  if (fact.origin == Origin::kTombstone) return;
  if (fact.origin == Origin::kGuestFrame) {
    // It serves only until the shard's own first frame.
    if (shard.clock == Instant()) shard.clock = fact.time;
    if (fact.type != Type::kAttempt && fact.type != Type::kResult) return;
  } else if (fact.origin != Origin::kSidecar && fact.type != Type::kHello) {
    MoveClock(shard, fact);  // A hello may have older frames queued behind it.
  }
  // Only where a repair has lost the removal that came between two owners.
  if (fact.origin != Origin::kGuestFrame && !fact.is_removal && shard.roster->Contradicts(fact)) {
    shard.roster->Remove(fact.Account(), fact);
    StartAnew(shard, fact.Account());
  }
  if (fact.origin != Origin::kGuestFrame) NoteOwner(shard, fact);
  if (fact.of) NoteInSweep(shard.holdings(*fact.of), fact);
  switch (fact.type) {
    case Type::kListing:
      ApplyListing(shard, fact);
      break;
    case Type::kRemoved:
      ApplyRemoval(shard, fact);
      break;
    case Type::kAttempt:
    case Type::kResult:
    case Type::kUnconfirmed:
      ApplyLogin(shard, fact, settings_);
      break;
    case Type::kHello:
      ApplyHello(shard, fact);
      break;
    case Type::kHeartbeat:
      ApplyHeartbeat(shard, fact);
      break;
    case Type::kOptions:
      ApplyOptions(shard, fact);
      break;
    case Type::kGap:
      VoidSweeps(shard);
      CastDoubt(shard, fact, Doubt::kGap);
      break;
    case Type::kRaised:
    case Type::kUpdated:
    case Type::kCleared:
      ApplyAlert(shard, fact);
      break;
    case Type::kRejected:
      CountRejection(shard.rejection_causes, fact);
      records_.rejections.push_front(fact.position);
      if (records_.rejections.size() > kRecentRejections) records_.rejections.pop_back();
      break;
    case Type::kShutdown:
      shard.shutdown = fact.data.Bool("crashed").value_or(false) ? "crashed" : "clean";
      break;
    case Type::kSave:
      shard.saving = fact.data.Text("state") == "begin";
      break;
    case Type::kAccountRemoved:
      if (shard.roster->Contradicts(fact)) break;
      shard.roster->Remove(fact.Account(), fact);
      StartAnew(shard, fact.Account());
      break;
    case Type::kLinkCode:
      AddLinkCode(shard, fact);
      break;
    case Type::kNotice:
      NoticeFold(*this, shard).OnNotice(fact);
      break;
    default:
      break;
  }
}

void State::ApplyNote(const Fact& fact) {
  if (fact.type == Type::kErasureDone) records_.erasing = false;
  if (fact.type == Type::kLoss) {
    records_.lost_at = fact.time;
    records_.loss = fact.data.Text("message");
    for (auto& [name, shard] : shards_) {
      VoidSweeps(shard);
      CastDoubt(shard, fact, Doubt::kLoss);
      VoidLinkCodes(shard, std::nullopt);  // What is lost may say that one was used.
      NoticeFold(*this, shard).OnLoss();
    }
  }
  if (fact.type == Type::kOwnerCarried) return ApplyCarriedOwner(fact);
  if (fact.type == Type::kNewsFloor) rosters_[std::string(fact.shard)].news_floor = fact.time;
  const auto found = shards_.find(fact.shard);
  if (found == shards_.end()) return;
  ShardState& shard = found->second;
  if (fact.type == Type::kLinkCodeUsed || fact.type == Type::kLinkCodeReturned)
    MarkLinkCode(shard, fact);
  if (fact.type == Type::kNewsDoubted) NoticeFold(*this, shard).OnNewsDoubted(fact);
  if (fact.type != Type::kForget) return;
  // Entry by entry, since a checkpoint that is under way must still get them.
  EraseAccount(shard, std::nullopt);
  shard.roster->news_floor = shard.LatestNews();
  if (shard.down) held_.Move(shard.down->position, 0);
  shards_.erase(found);
}

void State::ApplyCarriedOwner(const Fact& fact) {
  Roster& roster = rosters_[std::string(fact.shard)];
  const std::string acct = fact.Account();
  roster.See(acct, fact.acct_created, fact.time);
  if (fact.data.Has("startsAnew")) {
    roster.Remove(acct, fact);
    if (shards_.contains(fact.shard)) StartAnew(Shard(fact.shard), acct);
  }
  if (roster.owners.Find(acct) == nullptr) return;
  Owner& owner = roster.owners.Edit(acct);
  owner.gone = fact.data.Has("gone");
  owner.removed_at = std::max(fact.data.Time("removedAt"), owner.removed_at);
}

// It does not bring back a shard that is forgotten.
void State::ApplyErasure(const Fact& fact) {
  const std::string acct(fact.data.Text("acct"));
  if (shards_.contains(fact.shard)) EraseAccount(Shard(fact.shard), acct);
  rosters_[std::string(fact.shard)].owners.Erase(acct);
  records_.erasing = true;
}

void State::NoteOwner(ShardState& shard, const Fact& fact) const {
  Roster& roster = *shard.roster;
  if (fact.type == Type::kListing)
    return roster.See(fact.derived.acct, fact.acct_created, shard.clock);
  const bool is_notice = fact.type == Type::kNotice && !fact.data.Items("items").empty();
  if (is_notice || fact.type == Type::kLinkCode)
    return roster.See(fact.Account(), fact.acct_created, shard.clock);
  if (!fact.acct_created || fact.is_removal || fact.type == Type::kNotice) return;
  // Of those who only log in, no list is kept unless their addresses are.
  const std::string acct = fact.Account();
  if (settings_.login_new_address || roster.owners.Find(acct) != nullptr)
    roster.See(acct, fact.acct_created, shard.clock);
}

void State::Keep(ShardState& shard, const Route& route, Position position) {
  const TopicKey key{std::string(route.topic), std::string(route.subject)};
  if (shard.kept.size() >= kMaxProperties && shard.kept.Find(key) == nullptr)
    return Count(Counter::kPropertiesUntracked);
  held_.Move(shard.kept.Edit(key), route.tombstone ? 0 : position);
  if (route.tombstone) shard.kept.Erase(key);
}

// Whoever takes the name next has no past.
void State::StartAnew(ShardState& shard, const std::string& acct) {
  shard.failures.Erase(acct);
  shard.addresses.Erase(acct);
  shard.recent_logins.Erase(acct);
  VoidLinkCodes(shard, acct);
  NoticeFold(*this, shard).OnAccountRemoved(acct);
}

void State::EraseAccount(ShardState& shard, std::optional<std::string_view> acct) {
  const auto theirs = [acct](std::string_view owner) { return !acct || owner == *acct; };
  for (const Of of : kBothOf) {
    Holdings& holdings = shard.holdings(of);
    const auto owned = [&](Serial, const Property& property) { return theirs(property.acct); };
    for (const Serial serial : holdings.table.KeysWhere(owned)) Forget(shard, holdings, serial);
  }
  const auto by_key = [&](const auto& key, const auto&) { return theirs(key.acct); };
  for (const LoginAlertKey& key : shard.login_alerts.KeysWhere(by_key)) {
    held_.Move(shard.login_alerts.Edit(key).position, 0);
    shard.login_alerts.Erase(key);
  }
  shard.attempts.EraseWhere(by_key);
  const auto by_name = [&](const std::string& name, const auto&) { return theirs(name); };
  shard.failures.EraseWhere(by_name);
  shard.addresses.EraseWhere(by_name);
  shard.recent_logins.EraseWhere(by_name);
  shard.link_codes.EraseWhere([&](const auto&, const LinkCode& code) { return theirs(code.acct); });
  NoticeFold notices(*this, shard);
  for (const std::string& name : shard.notices.notices.KeysWhere(by_name)) notices.Erase(name);
  for (const std::string& name : shard.notices.quiet.KeysWhere(by_name)) notices.Erase(name);
}

void State::MoveClock(ShardState& shard, const Fact& fact) {
  // One frame far behind may be a stray. Two in a row show that the clock was wrong.
  const bool behind = fact.time + kFarBehind < shard.clock;
  const bool starts_anew =
      !shard.clock_set || fact.origin == Origin::kFrameOnNewClock || (behind && shard.behind);
  shard.behind = behind && !starts_anew;
  if (starts_anew && fact.time + kStepBack < shard.clock) {
    for (const Of of : kBothOf) PullBack(shard.holdings(of), fact.time);
    PullBackLogins(shard, fact.time, settings_);
    NoticeFold(*this, shard).OnClockWentBack(fact.time);
  }
  shard.clock = starts_anew ? fact.time : std::max(shard.clock, fact.time);
  shard.clock_set = true;
  ForgetOldLogins(shard);
  ForgetOldLinkCodes(shard);
  NoticeFold(*this, shard).OnClockMoved();
}

void State::ApplyListing(ShardState& shard, const Fact& fact) {
  const std::optional<Serial> serial = fact.serial;
  if (!serial) return;
  Holdings& holdings = shard.holdings(*fact.of);
  if (holdings.table.size() >= kMaxProperties && holdings.table.Find(*serial) == nullptr) {
    return Count(Counter::kPropertiesUntracked);
  }
  Property& property = holdings.table.Edit(*serial);
  // Serials are reused, so with another owner it is as good as another house.
  if ((property.position == 0 && !property.has_alert()) || property.acct != fact.derived.acct ||
      shard.roster->Disowns(property.acct, property.position)) {
    if (property.has_alert()) property.ending = Property::Ending::kTransferred;
    property.has_had_condemn_at = false;
    property.acct = fact.derived.acct;
    property.appeared_at = holdings.sweep.open ? std::nullopt : std::optional(shard.clock);
    property.raises.clear();
    NoticeFold(*this, shard).OnAppeared(*fact.of, *serial, property.acct);
  }
  const bool is_house = fact.of == Of::kHouses;
  const std::optional<Instant> due_at =
      is_house ? fact.derived.collapse_at : fact.derived.dismissal_at;
  const bool first_in_boot = property.position < shard.booted_at;
  const Millis drift = settings_.vendor_dismissal.drift;
  if (first_in_boot || HasMoved(property.due_at, due_at, drift) ||
      HasMoved(property.condemn_at, fact.derived.condemn_at, drift)) {
    property.stated_at = shard.clock;
    property.by_new_boot = first_in_boot;
  }
  if (property.has_alert() && shard.DoubtOf(*fact.of, property))
    NoticeFold(*this, shard).OnRestated(*fact.of, property);
  held_.Move(property.position, fact.position);
  (is_house ? ShowHouse : ShowVendor)(fact.data, property.shown);
  if (const std::string_view map = fact.data.Text("map"); map != property.map)
    property.map = ValidUtf8(map, 2 * kMaxNameBytes);
  property.due_at = due_at;
  if (is_house) {
    property.stage = ParseStage(fact.data.Text("stage")).value_or(Stage::kAgeless);
    property.condemned = fact.data.Text("decayType") == "Condemned";
    property.condemn_at = fact.derived.condemn_at;
    property.has_had_condemn_at = property.has_had_condemn_at || property.condemn_at;
    return;
  }
  property.lease_ends = fact.derived.dismissal_cause == "rental";
  property.cause_unknown = fact.derived.dismissal_cause.empty();
  const std::optional<Stage> around = StageAround(fact.data);
  const bool is_anothers = around && !property.acct.empty() &&
                           LowerCase(fact.data.Object("house").Text("ownerAcct")) != property.acct;
  property.stage = is_anothers ? *around : Stage::kAgeless;
}

void State::ApplyRemoval(ShardState& shard, const Fact& fact) {
  Holdings& holdings = shard.holdings(*fact.of);
  const std::optional<Serial> serial = fact.serial;
  const Property* property = serial ? holdings.table.Find(*serial) : nullptr;
  if (property == nullptr) return;
  if (property->has_alert()) {
    Property& gone = holdings.table.Edit(*serial);
    gone.ending = Property::Ending::kRemoved;
    gone.removal = std::make_unique<std::string>(RemovalOf(fact.data));
  } else {
    Forget(shard, holdings, *serial);
  }
}

void State::Forget(ShardState& shard, Holdings& holdings, Serial serial) {
  Property& property = holdings.table.Edit(serial);
  held_.Move(property.position, 0);
  for (Alert* alert : property.alerts()) {
    if (alert == nullptr) continue;
    held_.Move(alert->position, 0);
    NoticeFold(*this, shard).Withdraw(*alert);
  }
  holdings.table.Erase(serial);
}

void State::ApplyAlert(ShardState& shard, const Fact& fact) {
  std::optional<Alert> alert = Alert::Read(fact.data);
  if (!alert) return;
  if (alert->rule == AlertRule::kShardDown) {
    if (shard.down) held_.Move(shard.down->position, 0);
    shard.down.reset();
    if (fact.type != Type::kCleared) held_.Move(shard.down.emplace(*alert).position, fact.position);
    return;
  }
  if (fact.type == Type::kRaised) ++shard.alerts_opened;
  NoticeFold(*this, shard).OnAlert(fact, *alert);
  if (alert->serial) {
    ApplyPropertyAlert(shard, fact, *std::move(alert));
  } else {
    ApplyLoginAlert(shard, fact, *std::move(alert));
  }
}

void State::ApplyPropertyAlert(ShardState& shard, const Fact& fact, Alert alert) {
  Holdings& holdings = shard.holdings(HoldingsOf(alert.rule));
  const Serial serial = *alert.serial;
  if (holdings.table.Find(serial) == nullptr) {
    if (fact.type == Type::kCleared) return;
    // A repair has lost its listing. The alert must still be cleared one day.
    holdings.table.Edit(serial).acct = alert.acct;
  }
  Property& property = holdings.table.Edit(serial);
  std::unique_ptr<Alert>& standing = property.AlertOf(alert.rule);
  if (standing) held_.Move(standing->position, 0);
  // A repair may have lost the clear that another account was owed.
  if (standing && standing->acct != alert.acct) NoticeFold(*this, shard).Withdraw(*standing);
  if (fact.type == Type::kCleared) {
    standing.reset();
    if (!property.has_alert() && std::exchange(property.ending, {}) == Property::Ending::kRemoved)
      Forget(shard, holdings, serial);
    return;
  }
  alert.raised_for = fact.type == Type::kUpdated && standing ? standing->raised_for : alert.due_at;
  if (property.shown && *property.shown == *alert.shown) alert.shown = property.shown;
  if (fact.type == Type::kRaised && alert.rule == AlertRule::kVendorDismissal) {
    std::erase_if(property.raises,
                  [&](const Property::Raise& old) { return old.level == alert.level; });
    property.raises.push_back({alert.level, fact.time});
  }
  standing = std::make_unique<Alert>(std::move(alert));
  held_.Move(standing->position, fact.position);
}

void State::ApplyLoginAlert(ShardState& shard, const Fact& fact, Alert alert) {
  const LoginAlertKey key = LoginAlertKey::For(alert);
  Alert& standing = shard.login_alerts.Edit(key);
  held_.Move(standing.position, 0);
  if (fact.type == Type::kCleared) return shard.login_alerts.Erase(key);
  standing = std::move(alert);
  held_.Move(standing.position, fact.position);
  shard.login_alerts.SetWake(key, ExpiryOfNew(shard, key, settings_));
}

}  // namespace shardwire::rules
