#pragma once

#include "simulate/actor.h"

namespace shardwire::simulate {

// A mooring. Some time after its boat is gone, another is placed.
class Boat final : public Actor {
 public:
  Boat(Dice dice, std::uint32_t& next_serial, Instant start);

  Instant due() const override { return due_; }
  void Act(Frames& out) override;
  void Describe(Instant at, Frames& out) const override;

 private:
  void Refresh(Instant at, Millis left);

  Dice dice_;
  std::uint32_t& next_serial_;
  std::optional<Property> property_;
  Instant sinks_at_;
  Instant due_;  // Before it sinks where the owner is coming back.
};

}  // namespace shardwire::simulate
