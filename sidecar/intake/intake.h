// One line's way in, shared by `run`, `check` and `replay`: read it, place it on its link, derive
// its facts, and append its event with those that it causes. Nothing here reads a clock or does
// I/O.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "event/event_log.h"
#include "intake/catalog.h"
#include "intake/frame_reader.h"
#include "link/sessions.h"
#include "rules/processor.h"

namespace shardwire::intake {

struct IntakeOptions {
  enum class Source { kLink, kFile };

  Source source = Source::kLink;
  std::string plain_shard;
  std::string link_token;
  // Warnings that no event carries, such as an unknown field, cost time and only `check` reads
  // them.
  bool all_warnings = false;
};

// A `t` further ahead of the sidecar's clock is a mistake.
inline constexpr std::chrono::minutes kMaxClockLead(5);

struct Arrival {
  static Arrival At(ClockReading now) { return {now.wall, now.uptime, now.wall + kMaxClockLead}; }

  Instant time;  // Serves for a frame with no `t`, or with one past `believable`.
  Millis uptime{};
  Instant believable = kLastInstant;
};

// What must be taken out of a greeting before it is kept anywhere.
std::vector<std::string> TokenPointers(const Fields& greeting);

class Intake {
 public:
  enum class Fate { kAccepted, kRejected, kGreeted, kRefused, kDuplicate, kDropped };

  struct Result {
    Fate fate;
    const link::Session& session;
    const Frame& frame;
    const Problems& problems;
    bool follows_gap = false;
  };

  Intake(const Catalog& catalog, const IntakeOptions& options, const std::vector<LinkMark>& marks,
         rules::State& state, EventLog& log);

  // The result lives until the next call.
  Result Take(const link::Peer& peer, const link::Line& line, const Arrival& arrival);
  link::Sessions& sessions() { return sessions_; }
  rules::Processor& processor() { return processor_; }
  // Lets the rules that go by the sidecar's clock see who has been silent.
  void NoticeSilence(ClockReading now);

  // Tells of an event that an output will never take.
  void RejectOwnEvent(std::string_view shard, std::string_view event, std::string reason,
                      Instant now);

 private:
  Fate Place(link::Session& session, const link::Line& line, const Arrival& arrival);
  Fate Greet(link::Session& session, const link::Line& line, const Arrival& arrival);
  Fate Refuse(link::Session& session, const link::Refusal& refusal);
  Fate Accept(link::Session& session, const Arrival& arrival);
  Fate Reject(const link::Session& session, const link::Line& line, const Arrival& arrival);
  void AppendGap(const link::Session& session, std::int64_t missed, Instant time);
  bool IsGuest(const link::Session& session) const;
  Origin OriginOfFrame(link::Session& session, const Arrival& arrival);
  bool RunsAhead(const Arrival& arrival) const;
  Instant TimeOfFrame(const Arrival& arrival) const;

  bool live_;
  FairMutex& state_mutex_;
  EventLog& log_;
  FrameReader reader_;
  link::Sessions sessions_;
  rules::Processor processor_;
  Frame frame_;
  Problems problems_;
  bool follows_gap_ = false;
};

}  // namespace shardwire::intake
