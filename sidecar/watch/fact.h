#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "catalog/things.h"
#include "event/batch.h"
#include "event/derived.h"
#include "event/subject.h"
#include "json/fields.h"

namespace shardwire::watch {

// One event, as the state takes it in. Intake makes it from a frame that it has just parsed, and
// start-up from the journal.
struct Fact {
  enum class Type {
    kOther,
    kListing,
    kRemoved,
    kAttempt,
    kResult,
    kUnconfirmed,
    kAccountRemoved,
    kLinkCode,
    kLinkCodeUsed,
    kLinkCodeReturned,
    kNotice,
    kSweepBegin,
    kSweepEnd,
    kHello,
    kHeartbeat,
    kOptions,
    kShutdown,
    kSave,
    kGap,
    kRejected,
    kRaised,
    kUpdated,
    kCleared,
    kErased,
    kErasureDone,
    kLoss,
    kForget,
    kOwnerCarried,
    kNewsFloor,
    kNewsDoubted,
    kThings,
    kOutcome,
  };

  // An unknown kind has not been validated, whatever its name.
  Fact(std::string_view kind, bool known, Fields event_data, const Derived& facts,
       const catalog::Things& things);

  // Whether the shard sends that thing, where this says so.
  std::optional<bool> Sends(Symbol name) const {
    if (type != Type::kHello && type != Type::kOptions) return std::nullopt;
    const auto enabled = data.Object("options").Bool(Cat(name.view(), ".enabled"));
    return type == Type::kHello ? enabled.value_or(true) : enabled;
  }

  Type type = Type::kOther;
  const catalog::Thing* thing = nullptr;  // Where it is about things, or their sweep.
  Word key;                               // Of one of those.
  Word acct;                              // In lower case: its owner, or the account that it names.
  Date acct_created;
  bool is_removal = false;  // Of anything. It may tell of an account's earlier owner.
  Fields data;
  const Derived& derived;
  std::string_view shard;
  Position position = 0;
  Instant time;
  Origin origin = Origin::kSidecar;
  std::optional<Route> kept;  // Where the state keeps the latest event of its key.
};

class FactReader {
 public:
  // The result lives until the next call. A record that the fold has no use for gives kOther.
  Fact Read(const Record& record, const catalog::Things& things = {});

 private:
  simdjson::dom::parser parser_;
  Derived derived_;
};

}  // namespace shardwire::watch
