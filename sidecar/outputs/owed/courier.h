// An output that sends what a Ledger holds, one event at a time, by any Way.
//
// - What an account is owed is never given up. A refusal delays that account alone.
// - An event of another type that is refused while others pass is set aside, and still tried.
#pragma once

#include <memory>
#include <random>

#include "base/log.h"
#include "os/clock.h"
#include "outputs/output.h"
#include "outputs/owed/sorter.h"

namespace shardwire::owed {

class Courier final : public outputs::Output {
 public:
  struct Terms {
    std::string key;           // Of its cursor.
    std::string title;         // For messages: "webhook site".
    std::string address_hash;  // Of where the events go.
    Wants wants;
    std::string cure;      // What the operator can do while it fails,
    std::string cure_off;  // and once it is off.
  };

  // `seed` is for the jitter.
  Courier(Terms terms, std::unique_ptr<Way> way, outputs::Feed& feed, Clock& clock,
          std::uint64_t seed);
  ~Courier() override { Save(); }
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;

  absl::StatusOr<Progress> Deliver(bool stopping) override;
  Millis NextRoundAt() const override;

 private:
  struct Sending {
    RowKey key;
    Batch copy;  // Of the one event.
    Record record;
  };

  // Returns whether there is more to do at once.
  absl::StatusOr<bool> Round();
  absl::Status PickUp(const Ledger::Entry& entry, Instant now);
  void OnReceipt(const Receipt& receipt);
  void OnRefusal(const Receipt& receipt, Millis now);
  void NoteMissed(Instant now);
  void Report();
  void Save();

  const Terms terms_;
  const std::unique_ptr<Way> way_;
  outputs::Feed& feed_;
  Clock& clock_;
  std::mt19937_64 chance_;
  Memo memo_;
  Ledger ledger_;
  Sorter sorter_;
  std::optional<Sending> sending_;
  Millis paused_until_{};
  Millis next_save_{};
  bool failing_ = false;
  log::Throttle warnings_{2};
  log::Throttle recoveries_{2};
};

}  // namespace shardwire::owed
