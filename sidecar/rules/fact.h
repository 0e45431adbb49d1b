#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "event/batch.h"
#include "event/derived.h"
#include "event/subject.h"
#include "json/fields.h"

namespace shardwire::rules {

enum class Of : std::uint8_t { kHouses, kVendors };
inline constexpr std::array kBothOf = {Of::kHouses, Of::kVendors};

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
  };

  // An unknown kind has not been validated, whatever its name.
  Fact(std::string_view kind, bool known, Fields event_data, const Derived& facts);

  // Its `acct` or `ownerAcct`, in lower case.
  std::string Account() const;

  Type type = Type::kOther;
  std::optional<Instant> acct_created;
  bool is_removal = false;  // Of anything. It may tell of an account's earlier owner.
  std::optional<Of> of;     // Where it is about houses or vendors.
  std::optional<Serial> serial;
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
  Fact Read(const Record& record);

 private:
  simdjson::dom::parser parser_;
  Derived derived_;
};

}  // namespace shardwire::rules
