// A way to reach people or their website. Order, retries, status, metrics and `doctor` come with
// the Courier that drives it.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "event/batch.h"

namespace shardwire::owed {

struct Wants {
  std::vector<std::string> types;
  bool outages = false;     // The events of `shard-down`, whatever the types.
  bool for_people = false;  // They want nothing from the past, and only how each shard is now.

  bool Has(std::string_view type) const { return std::ranges::find(types, type) != types.end(); }
};

struct Receipt {
  enum class Verdict {
    kDelivered,
    kLater,
    kNobody,  // That one player cannot be reached there, and never will be.
    kNever,   // The receiver is gone for good, so the way is off until its address changes.
  };
  enum class Fault {
    kRefused,      // This delays only the message's own account or thread.
    kBadEvent,     // The same, and the receiver says that the event itself is wrong.
    kUnreachable,  // It says nothing of the message, and pauses the whole way.
    kNoAnswer,     // It pauses the whole way, but the message may be the cause.
  };

  static Receipt Unanswered(bool was_sent, std::string why) {
    return {Verdict::kLater, was_sent ? Fault::kNoAnswer : Fault::kUnreachable, {}, std::move(why)};
  }

  Verdict verdict = Verdict::kDelivered;
  Fault fault = Fault::kRefused;
  Millis pause{};      // How long the receiver wants to be left alone.
  std::string why;     // In our own words, with no secret, address or player's name.
  std::string cure;    // Where there is a better one than the way's usual one.
  std::string answer;  // The receiver's own words. They may hold anything, so only tests show them.
  std::string found;   // The id under which the way has found the player.
};

struct Terms {
  std::string title;         // For messages: "webhook site".
  std::string address_hash;  // Of where the messages go.
  std::string cure;          // What the operator can do while it fails,
  std::string cure_off;      // and once it is off.
};

// It is stored, and an address may hold a secret.
std::string HashOfAddress(std::string_view address);

// `Message` is an event's Record, or a Letter for a player.
template <typename Message>
class Way {
 public:
  virtual ~Way() = default;

  // One step of sending, of a fraction of a second at most. Until it answers, it is called again
  // with the same message.
  virtual std::optional<Receipt> Send(const Message& message, Instant now) = 0;
  virtual owed::Terms Terms() const { return {}; }

  Receipt SendAndWait(const Message& message, Instant now) {
    for (;;) {
      if (std::optional<Receipt> receipt = Send(message, now)) return *std::move(receipt);
    }
  }
};

}  // namespace shardwire::owed
