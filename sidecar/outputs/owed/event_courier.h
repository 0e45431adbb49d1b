// Delivers the journal's events. One of no account that is refused while others pass is set aside,
// and still tried.
#pragma once

#include <memory>

#include "outputs/owed/courier.h"
#include "outputs/owed/sorter.h"

namespace shardwire::owed {

class EventCourier final : public Courier {
 public:
  // `key` is that of its cursor.
  EventCourier(std::string key, Wants wants, std::unique_ptr<Way<Record>> way, outputs::Feed& feed,
               Clock& clock, std::uint64_t seed);
  ~EventCourier() override { Save(); }

 private:
  absl::StatusOr<bool> ReadOn(ClockReading now) override;
  absl::StatusOr<std::optional<Sending>> PickUp(const Ledger::Entry& entry,
                                                ClockReading now) override;
  std::optional<Receipt> Send(Instant now) override { return way_->Send(event_, now); }
  void AfterReceipt(const Sending& sent, const Receipt& receipt, Instant now) override;
  void Describe(outputs::Health& health) override;
  void Save() override;
  void NoteMissed(Instant now);

  const std::unique_ptr<Way<Record>> way_;
  Sorter sorter_;
  bool has_read_all_ = false;
  Batch copy_;  // Of the event that is being sent.
  Record event_;
  log::Throttle misses_{2};
};

}  // namespace shardwire::owed
