// Faults that no single frame shows.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "conform/finding.h"
#include "intake/intake.h"

namespace shardwire::conform {

// In a recording, it stands for a line that may hold a secret. The error's code follows.
inline constexpr std::string_view kLeftOut = "(left out: a line that failed as ";

class Conversation {
 public:
  explicit Conversation(Findings& findings) : findings_(findings) {}

  // Reports the frame, with what it shows about those before it.
  void Hear(const link::Line& line, const intake::Intake::Result& result,
            const std::vector<Batch>& events);
  // For input that ended of its own accord. Loose frames with no hello need not be a whole story.
  void Finish();
  // For a live link that we stop hearing, where the latest results may be on their way.
  void BreakOff();

 private:
  struct Attempt {
    std::size_t line;
    Millis heard;
  };

  void CheckOrder(std::size_t line, const intake::Intake::Result& result);
  void FollowSweeps(std::size_t line, const intake::Intake::Result& result);
  void Follow(std::size_t line, const watch::Fact& fact);
  void Warn(std::size_t line, std::string_view code, std::string pointer, std::string text);

  Findings& findings_;
  watch::FactReader reader_;
  bool greeted_ = false;
  std::map<link::PeerId, std::int64_t> last_seq_;  // On each connection.
  // The line of each open sweep, by shard and thing. 0 is for one that a new connection or lost
  // frames have cut off, and that may go on or begin again.
  std::map<std::string, std::map<std::string, std::size_t>> sweeps_;
  // The attempts that await a result, by shard, account and address.
  std::multimap<std::tuple<std::string, std::string, std::string>, Attempt> attempts_;
};

}  // namespace shardwire::conform
