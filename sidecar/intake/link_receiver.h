#pragma once

#include <deque>
#include <list>

#include "base/log.h"
#include "intake/intake.h"
#include "link/peer.h"
#include "os/clock.h"

namespace shardwire::intake {

// Follows the links from the intake thread, as the probe and the options do.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void OnFrame(const Intake::Result& result, Millis now) = 0;
  // Once a turn. `reading` is false while intake is paused, when nothing can be heard.
  virtual void Tick(Millis now, bool reading) = 0;
};

// Hands the sockets' lines to intake, and tells the operator what became of the links.
class LinkReceiver final : public link::Receiver {
 public:
  LinkReceiver(Intake& intake, const EventLog& log, const Clock& clock,
               const std::vector<Listener*>& listeners)
      : intake_(intake), log_(log), clock_(clock), listeners_(listeners) {}

  void OnLine(const link::Peer& peer, const link::Line& line) override;
  void OnEnd(const link::Peer& peer) override;
  bool HasRoom() const override;
  bool IsFullOf(link::PeerId peer) const override;
  // Gives intake the lines that have waited for their shard. Returns whether any still do.
  bool TakeWaiting();

  // The lines of one turn come within milliseconds, and share one reading of the clock.
  void BeginTurn() { now_.reset(); }

 private:
  struct Waiting {
    link::Peer peer;
    std::deque<std::pair<std::string, link::Line>> lines;
    std::size_t bytes = 0;
    bool ended = false;
  };

  // Returns false where the line must wait.
  bool Take(const link::Peer& peer, const link::Line& line);
  void Log(const Intake::Result& result);
  void End(const link::Peer& peer);

  std::list<Waiting> waiting_;  // In the order that they began to wait.
  Intake& intake_;
  const EventLog& log_;
  const Clock& clock_;
  const std::vector<Listener*>& listeners_;
  std::optional<ClockReading> now_;
  log::Throttle link_news_{30};
  log::Throttle refusals_;
  log::Throttle rejections_;
  log::Throttle warnings_{1};
  log::Throttle duplicates_{1};
  log::Throttle unacked_{1};
};

}  // namespace shardwire::intake
