#include "watch/state.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "base/limits.h"
#include "event/rejection.h"
#include "watch/link_codes.h"
#include "watch/logins.h"
#include "watch/notice_fold.h"
#include "watch/thing_fold.h"

namespace shardwire::watch {
namespace {

using Type = Fact::Type;

// Less than this is the jitter between two connections, and not worth a walk over the state.
constexpr std::chrono::minutes kStepBack(5);
constexpr std::chrono::hours kFarBehind(1);
constexpr std::size_t kRecentRejections = 20;

void CastDoubt(ShardState& shard, const Fact& fact, Doubt why) {
  for (auto& [name, holdings] : shard.holdings) {
    holdings.doubted_at = fact.position;
    holdings.doubt = why;
  }
  shard.saving = false;  // Its end may be among what is missing.
}

void VoidSweeps(ShardState& shard) {
  for (auto& [name, holdings] : shard.holdings) holdings.sweep = {.open = holdings.sweep.open};
}

void ApplyOptions(ShardState& shard, const Fact& fact, const catalog::Things& things) {
  const Fields options = fact.data.Object("options");
  for (const catalog::Thing& thing : things.all) {
    const std::optional<bool> sends = fact.Sends(thing.name);
    if (!sends || (*sends && !shard.holdings.contains(thing.name))) continue;
    Holdings& holdings = shard.HoldingsOf(thing);
    holdings.is_off = !*sends;
    if (*sends) continue;
    holdings.doubted_at = holdings.turned_off_at = fact.position;
    holdings.doubt = Doubt::kTurnedOff;
    holdings.sweep = {};
  }
  if (const auto seconds = options.Integer("heartbeatSec"); seconds > 0 && seconds <= 86'400)
    shard.heartbeat = std::chrono::seconds(*seconds);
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
    for (auto& [name, holdings] : shard.holdings) holdings.sweep = {};
    CastDoubt(shard, fact, Doubt::kNewBoot);
  }
}

void CountRejection(ShardState& shard, const Fact& fact, const catalog::Things& things) {
  std::vector<RejectionCause>& causes = shard.rejection_causes;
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
  cause.last_at = std::max(shard.clock, fact.time);
  if (causes.size() >= kMaxRejectionCauses) {
    causes.erase(std::ranges::min_element(causes, {}, [&](const RejectionCause& one) {
      return std::pair(shard.Stands(one, things), one.count);
    }));
  }
  causes.push_back(std::move(cause));
}

void ApplyHeartbeat(ShardState& shard, const Fact& fact) {
  shard.shutdown.clear();
  shard.online = fact.data.Integer("online");
  shard.words_problem = ValidUtf8(fact.data.Text("wordsProblem"), kKiB);
  const std::int64_t dropped = fact.data.Integer("dropped").value_or(shard.dropped);
  if (dropped > std::exchange(shard.dropped, dropped)) CastDoubt(shard, fact, Doubt::kGap);
}

// A frame comes only once all that the last one set off is done.
void EndDuties(ShardState& shard) {
  shard.caused = 0;
  shard.releasing = false;
  for (auto& [name, holdings] : shard.holdings) {
    if (holdings.sweep.closing) holdings.sweep = {};
  }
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

void State::UseRecordedThings() {
  things_ = records_.things.empty() || records_.things == tagged::Encode(*own_things_)
                ? own_things_
                : std::make_shared<const catalog::Things>(
                      tagged::Decode<catalog::Things>(records_.things));
  for (auto& [name, shard] : shards_) ThingFold(*this, shard).OnThingsChanged();
}

void State::Apply(const Fact& fact) {
  if (fact.origin == Origin::kCopy || fact.origin == Origin::kCarried ||
      (fact.origin == Origin::kTombstone && !fact.kept))
    return;
  applied_ = fact.position;
  if (fact.type == Type::kErased) {  // It does not bring back a shard that is forgotten.
    if (shards_.contains(fact.shard)) EraseAccount(Shard(fact.shard), fact.acct);
    rosters_[std::string(fact.shard)].owners.Erase(fact.acct);
    records_.erasing = true;
    if (watcher_ != nullptr) watcher_->OnErased(fact.shard, fact.acct);
    return;
  }
  if (fact.origin == Origin::kNote) return ApplyNote(fact);
  ShardState& shard = Shard(fact.shard);
  ThingFold things(*this, shard);
  if (fact.kept && (fact.origin == Origin::kTombstone || fact.origin == Origin::kAmended))
    return things.OnReplaced(*fact.kept, fact.position);
  if (fact.kept && fact.thing == nullptr) things.OnUnwatched(*fact.kept, fact.position);
  if (fact.origin == Origin::kSidecar) {
    ++shard.caused;
  } else {
    EndDuties(shard);
  }
  if (fact.origin == Origin::kGuestFrame) {
    // It serves only until the shard's own first frame.
    if (shard.clock == Instant()) shard.clock = fact.time;
    if (fact.type != Type::kAttempt && fact.type != Type::kResult) return;
  } else {
    // A hello may have older frames queued behind it.
    if (fact.origin != Origin::kSidecar && fact.type != Type::kHello) MoveClock(shard, fact);
    NoteOwner(shard, fact);
  }
  if (fact.thing != nullptr) things.OnThing(fact);
  switch (fact.type) {
    case Type::kAttempt:
    case Type::kResult:
    case Type::kUnconfirmed:
      return ApplyLogin(shard, fact, settings_);
    case Type::kHello:
      ApplyHello(shard, fact);
      return ApplyOptions(shard, fact, *things_);
    case Type::kHeartbeat:
      return ApplyHeartbeat(shard, fact);
    case Type::kOptions:
      return ApplyOptions(shard, fact, *things_);
    case Type::kGap:
      VoidSweeps(shard);
      return CastDoubt(shard, fact, Doubt::kGap);
    case Type::kRaised:
    case Type::kUpdated:
    case Type::kCleared:
      return things.OnAlert(fact);
    case Type::kRejected:
      CountRejection(shard, fact, *things_);
      records_.rejections.push_front(fact.position);
      if (records_.rejections.size() > kRecentRejections) records_.rejections.pop_back();
      return;
    case Type::kShutdown:
      shard.shutdown = fact.data.Bool("crashed").value_or(false) ? "crashed" : "clean";
      shard.releasing = true;
      return;
    case Type::kSave:
      shard.saving = fact.data.Text("state") == "begin";
      return;
    case Type::kAccountRemoved:
      if (!shard.roster->Contradicts(fact)) StartAnew(shard, fact);
      return;
    case Type::kLinkCode:
      return AddLinkCode(shard, fact);
    case Type::kNotice:
      if (watcher_ != nullptr) watcher_->OnNotice(shard.name, fact.acct);
      return NoticeFold(*this, shard).OnNotice(fact);
    default:
      return;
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
  if (fact.type == Type::kThings) {
    absl::Base64Unescape(Absl(fact.data.Text("things")), &records_.things);
    held_.Move(records_.things_at, fact.position);
    return UseRecordedThings();
  }
  if (fact.type == Type::kOwnerCarried) return ApplyCarriedOwner(fact);
  if (fact.type == Type::kNewsFloor) rosters_[std::string(fact.shard)].news_floor = fact.time;
  const auto found = shards_.find(fact.shard);
  if (found == shards_.end()) return;
  ShardState& shard = found->second;
  if (fact.type == Type::kLinkCodeUsed || fact.type == Type::kLinkCodeReturned)
    MarkLinkCode(shard, fact);
  if (fact.type == Type::kNewsDoubted) NoticeFold(*this, shard).OnNewsDoubted(fact);
  if (fact.type == Type::kOutcome) ThingFold(*this, shard).OnUnwarnedOutcome(fact);
  if (fact.type != Type::kForget) return;
  // Entry by entry, since a checkpoint that is under way must still get them.
  EraseAccount(shard, std::nullopt);
  shard.roster->news_floor = shard.LatestNews();
  if (watcher_ != nullptr) watcher_->OnEnded(shard.name, std::nullopt);
  shards_.erase(found);
}

void State::ApplyCarriedOwner(const Fact& fact) {
  Roster& roster = rosters_[std::string(fact.shard)];
  roster.See(fact.acct, fact.acct_created);
  if (fact.data.Has("startsAnew"))
    return shards_.contains(fact.shard) ? StartAnew(Shard(fact.shard), fact) : roster.Remove(fact);
  const Date removed_at = fact.data.Time("removedAt");
  if (!removed_at || roster.owners.Find(fact.acct) == nullptr) return;
  std::unique_ptr<Owner::Removal>& removal = roster.owners.Edit(fact.acct).removal;
  removal = std::make_unique<Owner::Removal>(
      Owner::Removal{removal ? removal->position : 0, removed_at, fact.data.Has("gone")});
}

void State::NoteOwner(ShardState& shard, const Fact& fact) {
  if (fact.is_removal) return;
  Roster& roster = *shard.roster;
  // Only where a repair has lost the removal that came between two owners.
  if (roster.Contradicts(fact)) StartAnew(shard, fact);
  const auto has_something = [&] {
    if (fact.type == Type::kNotice) return !fact.data.Items("items").empty();
    if (fact.type == Type::kListing || fact.type == Type::kLinkCode) return true;
    // Of those who only log in, no list is kept unless their addresses are.
    return fact.acct_created &&
           (roster.owners.Find(fact.acct) != nullptr ||
            (settings_.login_new_address && roster.owners.size() < kMaxKnownAccounts));
  };
  if (has_something()) roster.See(fact.acct, fact.acct_created);
}

// Whoever takes the name next has no past.
void State::StartAnew(ShardState& shard, const Fact& removal) {
  shard.roster->Remove(removal);
  shard.failures.Erase(removal.acct);
  shard.addresses.Erase(removal.acct);
  shard.recent_logins.Erase(removal.acct);
  VoidLinkCodes(shard, removal.acct);
  NoticeFold(*this, shard).OnAccountRemoved(removal.acct);
  if (watcher_ != nullptr) watcher_->OnEnded(shard.name, removal.acct);
}

void State::EraseAccount(ShardState& shard, const std::optional<Word>& acct) {
  const auto theirs = [&acct](const Word& owner) { return !acct || owner == *acct; };
  const auto by_key = [&](const auto& key, const auto&) { return theirs(key.acct); };
  const auto by_name = [&](const Word& name, const auto&) { return theirs(name); };
  const auto by_value = [&](const Word&, const auto& value) { return theirs(value.acct); };
  ThingFold things(*this, shard);
  for (auto& [name, holdings] : shard.holdings) {
    for (const Word& key : holdings.table.KeysWhere(by_value)) things.Forget(holdings, key);
  }
  for (const AlertKey& key : shard.alerts.KeysWhere(by_key)) things.Withdraw(key);
  shard.attempts.EraseWhere(by_key);
  shard.failures.EraseWhere(by_name);
  shard.addresses.EraseWhere(by_name);
  shard.recent_logins.EraseWhere(by_name);
  shard.link_codes.EraseWhere(by_value);
  NoticeFold notices(*this, shard);
  for (const Word& name : shard.notices.KeysWhere(by_name)) notices.Erase(name);
  for (const Word& name : shard.quiet.KeysWhere(by_name)) notices.Erase(name);
}

void State::MoveClock(ShardState& shard, const Fact& fact) {
  // One frame far behind may be a stray. Two in a row show that the clock was wrong.
  const bool behind = fact.time + kFarBehind < shard.clock;
  const bool starts_anew =
      !shard.clock_set || fact.origin == Origin::kFrameOnNewClock || (behind && shard.behind);
  shard.behind = behind && !starts_anew;
  if (starts_anew && fact.time + kStepBack < shard.clock) {
    ThingFold(*this, shard).OnClockWentBack(fact.time);
    PullBackLogins(shard, fact.time, settings_);
    NoticeFold(*this, shard).OnClockWentBack(fact.time);
  }
  shard.clock = starts_anew ? fact.time : std::max(shard.clock, fact.time);
  shard.clock_set = true;
  ForgetOldLogins(shard);
  ForgetOldLinkCodes(shard);
  NoticeFold(*this, shard).OnClockMoved();
}

}  // namespace shardwire::watch
