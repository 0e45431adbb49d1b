#include "rules/fact.h"

#include "absl/container/flat_hash_map.h"
#include "base/status.h"
#include "event/note.h"
#include "event/own_kinds.h"

namespace shardwire::rules {
namespace {

using Type = Fact::Type;

struct Meaning {
  Type type = Type::kOther;
  std::optional<Of> of;
};

Meaning MeaningOf(std::string_view kind) {
  static const absl::flat_hash_map<std::string_view, Meaning> kMeanings = {
      {"house.decay", {Type::kListing, Of::kHouses}},
      {"house.removed", {Type::kRemoved, Of::kHouses}},
      {"vendor.listing", {Type::kListing, Of::kVendors}},
      {"vendor.removed", {Type::kRemoved, Of::kVendors}},
      {"account.login.attempt", {Type::kAttempt}},
      {"account.login.result", {Type::kResult}},
      {kAccountRemoved, {Type::kAccountRemoved}},
      {"account.link.code", {Type::kLinkCode}},
      {kLinkCodeUsedNote, {Type::kLinkCodeUsed}},
      {kLinkCodeReturnedNote, {Type::kLinkCodeReturned}},
      {kAccountNotice.name, {Type::kNotice}},
      {"sweep.begin", {Type::kSweepBegin}},
      {"sweep.end", {Type::kSweepEnd}},
      {"server.hello", {Type::kHello}},
      {"server.heartbeat", {Type::kHeartbeat}},
      {"server.options", {Type::kOptions}},
      {"server.shutdown", {Type::kShutdown}},
      {"server.save", {Type::kSave}},
      {kAccountErased.name, {Type::kErased}},
      {kErasureDoneNote, {Type::kErasureDone}},
      {kLossNote, {Type::kLoss}},
      {kForgetNote, {Type::kForget}},
      {kOwnerCarriedNote, {Type::kOwnerCarried}},
      {kNewsFloorNote, {Type::kNewsFloor}},
      {kNewsDoubtedNote, {Type::kNewsDoubted}},
      {kLoginUnconfirmed.name, {Type::kUnconfirmed}},
      {kServerGap.name, {Type::kGap}},
      {kFrameRejected.name, {Type::kRejected}},
      {kAlertRaised.name, {Type::kRaised}},
      {kAlertUpdated.name, {Type::kUpdated}},
      {kAlertCleared.name, {Type::kCleared}},
  };
  const auto found = kMeanings.find(kind);
  return found == kMeanings.end() ? Meaning{} : found->second;
}

}  // namespace

Fact::Fact(std::string_view kind, bool known, Fields event_data, const Derived& facts)
    : data(event_data), derived(facts) {
  if (!known) return;
  const Meaning meaning = MeaningOf(kind);
  type = meaning.type;
  of = meaning.of;
  serial = ParseSerial(data.Text("serial"));
  is_removal = kind.ends_with(".removed");
  // Anybody can type a name, so only an accepted login speaks for its account.
  if (type != Type::kAttempt && (type != Type::kResult || facts.verdict == "accepted"))
    acct_created = data.Time("acctCreated");
  // A frame from another link is no part of this one's sweep.
  if (type == Type::kRejected && data.Text("code") != "shard-in-use")
    of = MeaningOf(data.Text("frameKind")).of;
  if (type == Type::kSweepBegin || type == Type::kSweepEnd) {
    if (data.Text("of") == "houses") of = Of::kHouses;
    if (data.Text("of") == "vendors") of = Of::kVendors;
  }
}

std::string Fact::Account() const {
  return LowerCase(data.String("ownerAcct").value_or(data.Text("acct")));
}

Fact FactReader::Read(const Record& record) {
  simdjson::dom::element root;
  const bool is_note = record.origin == Origin::kNote && !record.event.empty();
  const std::string_view text = record.is_event() || is_note ? record.event : "{}";
  SW_ASSERT(parser_.parse(text.data(), text.size()).get(root) == simdjson::SUCCESS);
  const Fields event(root);
  const Fields data = event.Object("data");
  derived_ = Derived::Read(data.Object("derived"));
  Fact fact(event.Text("type"), is_note || event.Has("dataschema"), data, derived_);
  fact.shard = record.shard();
  fact.position = record.position;
  fact.time = event.Time("time").value_or(Instant());
  fact.origin = record.origin;
  if (record.kept) fact.kept = record.route();
  return fact;
}

}  // namespace shardwire::rules
