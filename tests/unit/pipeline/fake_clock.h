#pragma once

#include "base/instant.h"

namespace shardwire::pipeline {

// While one lives, it answers Now and Uptime, and a sleep only moves it on.
class FakeClock {
 public:
  explicit FakeClock(Instant start);
  ~FakeClock();
  FakeClock(const FakeClock&) = delete;
  FakeClock& operator=(const FakeClock&) = delete;

  void Advance(Millis by) { now_ = {now_.wall + by, now_.uptime + by}; }
  ClockReading now() const { return now_; }

 private:
  ClockReading now_;
};

}  // namespace shardwire::pipeline
