#include "watch/fact.h"

#include "absl/container/flat_hash_map.h"
#include "base/status.h"
#include "event/note.h"
#include "event/own_kinds.h"

namespace shardwire::watch {
namespace {

using Type = Fact::Type;

Type TypeOf(std::string_view kind) {
  static const absl::flat_hash_map<std::string_view, Type> kTypes = {
      {kThingsNote, Type::kThings},
      {kOutcomeNote, Type::kOutcome},
      {"account.login.attempt", Type::kAttempt},
      {"account.login.result", Type::kResult},
      {kAccountRemoved, Type::kAccountRemoved},
      {"account.link.code", Type::kLinkCode},
      {kLinkCodeUsedNote, Type::kLinkCodeUsed},
      {kLinkCodeReturnedNote, Type::kLinkCodeReturned},
      {kAccountNotice.name, Type::kNotice},
      {"sweep.begin", Type::kSweepBegin},
      {"sweep.end", Type::kSweepEnd},
      {"server.hello", Type::kHello},
      {"server.heartbeat", Type::kHeartbeat},
      {"server.options", Type::kOptions},
      {"server.shutdown", Type::kShutdown},
      {"server.save", Type::kSave},
      {kAccountErased.name, Type::kErased},
      {kErasureDoneNote, Type::kErasureDone},
      {kLossNote, Type::kLoss},
      {kForgetNote, Type::kForget},
      {kOwnerCarriedNote, Type::kOwnerCarried},
      {kNewsFloorNote, Type::kNewsFloor},
      {kNewsDoubtedNote, Type::kNewsDoubted},
      {kLoginUnconfirmed.name, Type::kUnconfirmed},
      {kServerGap.name, Type::kGap},
      {kFrameRejected.name, Type::kRejected},
      {kAlertRaised.name, Type::kRaised},
      {kAlertUpdated.name, Type::kUpdated},
      {kAlertCleared.name, Type::kCleared},
  };
  const auto found = kTypes.find(kind);
  return found == kTypes.end() ? Type::kOther : found->second;
}

}  // namespace

Fact::Fact(std::string_view kind, bool known, Fields event_data, const Derived& facts,
           const catalog::Things& things)
    : data(event_data), derived(facts) {
  if (!known) return;
  if (thing = things.OfKind(kind); thing != nullptr) {
    is_removal = kind == thing->removed;
    type = is_removal ? Type::kRemoved : Type::kListing;
    key = SubjectOf(data, thing->key);
    acct = facts.acct;
  } else {
    is_removal = kind.ends_with(".removed");
    type = TypeOf(kind);
    acct = LowerCase(data.String("ownerAcct").value_or(data.Text("acct")));
  }
  // Anybody can type a name, so only an accepted login speaks for its account.
  if (type != Type::kAttempt && (type != Type::kResult || facts.verdict == "accepted"))
    acct_created = data.Time("acctCreated");
  // A frame from another link is no part of this one's sweep.
  if (type == Type::kRejected && data.Text("code") != "shard-in-use") {
    thing = things.OfKind(data.Text("frameKind"));
    key = data.String("key").value_or(data.Text("serial"));
  }
  if (type == Type::kSweepBegin || type == Type::kSweepEnd) thing = things.Named(data.Text("of"));
}

Fact FactReader::Read(const Record& record, const catalog::Things& things) {
  simdjson::dom::element root;
  const bool is_note = record.origin == Origin::kNote && !record.event.empty();
  const std::string_view text = record.is_event() || is_note ? record.event : "{}";
  SW_ASSERT(parser_.parse(text.data(), text.size()).get(root) == simdjson::SUCCESS);
  const Fields event(root);
  const Fields data = event.Object("data");
  derived_ = Derived::Read(data.Object("derived"));
  Fact fact(event.Text("type"), is_note || event.Has("dataschema"), data, derived_, things);
  fact.shard = record.shard();
  fact.position = record.position;
  fact.time = event.Time("time").value_or(Instant());
  fact.origin = record.origin;
  if (record.kept || record.origin == Origin::kAmended) fact.kept = record.route();
  return fact;
}

}  // namespace shardwire::watch
