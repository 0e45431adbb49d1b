// One line's way in, shared by `run`, `check` and `replay`: read it, place it on its link, derive
// its facts, and append its event. Nothing here reads a clock or does I/O.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "event/event_log.h"
#include "link/sessions.h"
#include "pipeline/catalog.h"
#include "pipeline/frame_reader.h"

namespace shardwire::pipeline {

struct IntakeOptions {
  enum class Source { kLink, kFile };

  Source source = Source::kLink;
  std::string plain_shard;
  std::string link_token;
  // Warnings that no event carries, such as an unknown field, cost time and only `check` reads
  // them.
  bool all_warnings = false;
};

class Intake {
 public:
  enum class Fate { kAccepted, kRejected, kGreeted, kRefused, kDropped };

  struct Result {
    Fate fate;
    const link::Session& session;
    const Frame& frame;
    const Problems& problems;
  };

  Intake(const Catalog& catalog, const IntakeOptions& options, const std::vector<LinkMark>& marks,
         EventLog& log);

  // The result lives until the next call.
  Result Take(const link::Peer& peer, const link::Line& line, ClockReading arrival);
  link::Sessions& sessions() { return sessions_; }

 private:
  Fate Place(link::Session& session, const link::Line& line, Instant arrival);
  Fate Greet(link::Session& session, const link::Line& line, Instant arrival);
  Fate Refuse(link::Session& session, const link::Refusal& refusal);
  Fate Accept(const link::Session& session, Instant arrival);
  Fate Reject(const link::Session& session, const link::Line& line, Instant arrival);
  void AppendGap(const link::Session& session, std::int64_t missed, Instant time);
  bool RunsAhead(Instant arrival) const;
  Instant TimeOfFrame(Instant arrival) const;

  const Catalog& catalog_;
  bool live_;
  EventLog& log_;
  FrameReader reader_;
  link::Sessions sessions_;
  Frame frame_;
  Problems problems_;
};

}  // namespace shardwire::pipeline
