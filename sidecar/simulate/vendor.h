#pragma once

#include <algorithm>

#include "simulate/actor.h"

namespace shardwire::simulate {

// A stall under the new vendor system. Some time after its vendor is dismissed, another is hired.
class Vendor final : public Actor {
 public:
  Vendor(Dice dice, std::uint32_t& next_serial, Instant start);

  Instant due() const override { return std::min(tick_at_, visit_at_); }
  void Act(Frames& out) override;
  void Describe(Instant at, Frames& out) const override;

 private:
  void Hire(Instant at);
  void Visit();
  void SchedulePay(Instant at);
  std::int64_t Charge() const;

  Dice dice_;
  std::uint32_t& next_serial_;
  Property property_;
  bool hired_ = false;
  std::size_t trade_ = 0;
  std::int64_t price_ = 0;  // Of its one lot. 0 before it is stocked.
  std::int64_t funds_ = 0;
  Instant next_pay_at_;
  Instant tick_at_;  // The pay timer, which fires late; or the next hiring.
  Instant visit_at_ = kLastInstant;
};

}  // namespace shardwire::simulate
