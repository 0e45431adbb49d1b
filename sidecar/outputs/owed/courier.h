// An output that sends what a Ledger holds, one message at a time. It decides when to try again,
// and tells the operator how it goes. Its two kinds fill the ledger, and make the messages.
//
// What an account is owed is never given up. A refusal delays that account alone.
#pragma once

#include <random>

#include "base/log.h"
#include "os/clock.h"
#include "outputs/feed.h"
#include "outputs/output.h"
#include "outputs/owed/ledger.h"
#include "outputs/owed/way.h"

namespace shardwire::owed {

class Courier : public outputs::Output {
 public:
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;

  absl::StatusOr<Progress> Deliver(bool stopping) final;
  Millis NextRoundAt() const final;

 protected:
  struct Sending {
    RowKey key;
    Position position = 0;
    std::string name;    // For the log.
    bool counts = true;  // As posted.
  };

  // `seed` is for the jitter.
  Courier(Terms terms, outputs::Feed& feed, Clock& clock, std::uint64_t seed);

  // Brings the ledger up to date, in a bounded step. Returns whether that was the last.
  virtual absl::StatusOr<bool> ReadOn(ClockReading now) = 0;
  // No message begins before this, on the uptime clock.
  virtual Millis HeldUntil() const { return {}; }
  // Makes the message of a row. Where there is none to send now, it moves the row out of the way.
  virtual absl::StatusOr<std::optional<Sending>> PickUp(const Ledger::Entry& entry,
                                                        ClockReading now) = 0;
  virtual std::optional<Receipt> Send(Instant now) = 0;
  // After the ledger and the tally have taken it in.
  virtual void AfterReceipt(const Sending& sent, const Receipt& receipt, Instant now) = 0;
  // Adds what only its kind knows, and tells the feed what is still owed.
  virtual void Describe(outputs::Health& health) = 0;
  virtual void Save() = 0;

  void Report();
  bool is_sending() const { return sending_.has_value(); }
  const Terms& terms() const { return terms_; }
  outputs::Feed& feed() { return feed_; }
  Clock& clock() { return clock_; }
  Memo& memo() { return memo_; }
  Ledger& ledger() { return ledger_; }

 private:
  // Returns whether there is more to do at once.
  absl::StatusOr<bool> Round();
  void OnReceipt(const Sending& sent, const Receipt& receipt, ClockReading now);

  const Terms terms_;
  outputs::Feed& feed_;
  Clock& clock_;
  std::mt19937_64 chance_;
  Memo memo_;
  Ledger ledger_;
  std::optional<Sending> sending_;
  Millis paused_until_{};
  Millis next_save_{};
  bool failing_ = false;
  log::Throttle warnings_{2};
  log::Throttle recoveries_{2};
};

}  // namespace shardwire::owed
