#pragma once

#include "simulate/actor.h"

namespace shardwire::simulate {

// Logs in every few days, sometimes after a run of wrong passwords.
class Player final : public Actor {
 public:
  Player(Dice dice, std::string_view character, Instant start);

  Instant due() const override { return due_; }
  void Act(Frames& out) override;

 private:
  void Try(std::string_view via, bool accepted, Frames& out) const;

  Dice dice_;
  std::string acct_;
  std::string ip_;
  std::int64_t mistakes_left_ = 0;
  bool stranger_ = false;  // Whether it is somebody else who is making the mistakes.
  Instant due_;
};

}  // namespace shardwire::simulate
