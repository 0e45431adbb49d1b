// What has been sent in the last hour, so that no hour holds more than a provider allows.
#pragma once

#include <algorithm>
#include <vector>

#include "base/instant.h"

namespace shardwire::owed {

class Quota {
 public:
  // A lesser message is one that must leave room for the others.
  void Spend(bool is_lesser, Instant now) {
    if (runs_.empty() || now - runs_.back().first >= std::chrono::seconds(30))
      runs_.push_back({now});
    runs_.back().last = now;
    ++runs_.back().all;
    runs_.back().lesser += is_lesser ? 1 : 0;
  }

  void Forget(Instant now) {
    std::erase_if(runs_, [now](const Run& run) { return run.last + kPeriod <= now; });
    for (Run& run : runs_) {  // The machine's clock may have been set back.
      run.first = std::min(run.first, now);
      run.last = std::min(run.last, now);
    }
  }

  // When fewer than `most` of all messages, or of the lesser ones, will be under an hour old.
  Instant HasRoomAt(std::int64_t most, bool of_lesser) const {
    const auto filling = std::find_if(runs_.rbegin(), runs_.rend(), [&](const Run& run) {
      return (most -= of_lesser ? run.lesser : run.all) <= 0;
    });
    return filling == runs_.rend() ? Instant() : filling->last + kPeriod;
  }

  static void Members(auto& self, auto& archive) { archive(1, self.runs_); }

 private:
  static constexpr std::chrono::hours kPeriod{1};

  // Messages that went close together count as of the last, which keeps the list short.
  struct Run {
    Instant first;
    Instant last;
    std::int64_t all = 0;
    std::int64_t lesser = 0;

    static void Members(auto& self, auto& archive) {
      archive(1, self.first)(2, self.last)(3, self.all)(4, self.lesser);
    }
  };

  std::vector<Run> runs_;
};

}  // namespace shardwire::owed
