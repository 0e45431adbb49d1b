// One line's way in, shared by `run`, `check` and `replay`: read it, place it on its link, derive
// its facts, and append its event with those that it causes. Nothing here reads a clock or does
// I/O.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "event/event_log.h"
#include "intake/frame_reader.h"
#include "link/sessions.h"
#include "notify/book.h"
#include "watch/processor.h"

namespace shardwire::intake {

struct IntakeOptions {
  enum class Source { kLink, kFile };

  Source source = Source::kLink;
  std::string plain_shard;
  std::string link_token;
  // Warnings that no event carries, such as an unknown field, cost time and only `check` reads
  // them.
  bool all_warnings = false;
  notify::Book* book = nullptr;  // With none, players' asks are read, and not answered.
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
  enum class Fate {
    kAccepted,
    kRejected,
    kGreeted,
    kRefused,
    kDuplicate,
    kDropped,
    kWaits,
    kAsked
  };

  struct Result {
    Fate fate;
    const link::Session& session;
    const Frame& frame;
    const Problems& problems;
    bool follows_gap = false;
  };

  Intake(const catalog::Catalog& catalog, const IntakeOptions& options,
         const std::vector<LinkMark>& marks, watch::State& state, EventLog& log,
         watch::Archive::Stored stored = nullptr);

  // The result lives until the next call. A line whose shard is busy waits, and must be given
  // again. With no journal, each line's duty is done at once.
  Result Take(const link::Peer& peer, const link::Line& line, const Arrival& arrival);
  // For a caller with no journal, once it has seen the events.
  void ClearLog() { processor_.archive().ClearLog(state_.held()); }
  link::Sessions& sessions() { return sessions_; }
  watch::Processor& processor() { return processor_; }
  // Lets the rules that go by the sidecar's clock see who has been silent.
  void NoticeSilence(ClockReading now);

  // Tells of an event that an output will never take.
  void RejectOwnEvent(std::string_view shard, std::string_view event, std::string reason,
                      Instant now);

 private:
  Fate Place(link::Session& session, const link::Line& line, const Arrival& arrival);
  Fate Greet(link::Session& session, const link::Line& line, const Arrival& arrival);
  Fate Refuse(link::Session& session, const link::Refusal& refusal);
  Fate Answer(const link::Session& session, const link::Line& line, const Arrival& arrival);
  Fate Accept(link::Session& session, const Arrival& arrival);
  Fate Reject(const link::Session& session, const link::Line& line, const Arrival& arrival);
  void AppendGap(const link::Session& session, std::int64_t missed, Instant time);
  bool IsGuest(const link::Session& session) const;
  Origin OriginOfFrame(link::Session& session, const Arrival& arrival);
  bool RunsAhead(const Arrival& arrival) const;
  Instant TimeOfFrame(const Arrival& arrival) const;

  bool live_;
  notify::Book* book_;
  watch::State& state_;
  EventLog& log_;
  FrameReader reader_;
  link::Sessions sessions_;
  watch::Processor processor_;
  Frame frame_;
  Problems problems_;
  bool follows_gap_ = false;
};

}  // namespace shardwire::intake
