#pragma once

#include "base/log.h"
#include "link/peer.h"
#include "pipeline/intake.h"
#include "pipeline/options_desk.h"
#include "pipeline/prober.h"

namespace shardwire::pipeline {

// Hands the sockets' lines to intake, and tells the operator what became of the links.
class LinkReceiver final : public link::Receiver {
 public:
  LinkReceiver(Intake& intake, const EventLog& log, OptionsDesk& options, Prober& prober)
      : intake_(intake), log_(log), options_(options), prober_(prober) {}

  void OnLine(const link::Peer& peer, const link::Line& line) override;
  void OnEnd(const link::Peer& peer) override;
  bool HasRoom() const override;

 private:
  Intake& intake_;
  const EventLog& log_;
  OptionsDesk& options_;
  Prober& prober_;
  log::Throttle link_news_{30};
  log::Throttle refusals_;
  log::Throttle rejections_;
  log::Throttle warnings_{1};
  log::Throttle duplicates_{1};
  log::Throttle unacked_{1};
};

}  // namespace shardwire::pipeline
