#include "conform/live.h"

#include <filesystem>
#include <fstream>

#include "base/status.h"
#include "conform/conversation.h"
#include "event/rejection.h"
#include "json/edit.h"
#include "link/server.h"
#include "os/clock.h"
#include "os/file.h"

namespace shardwire::conform {
namespace {

using intake::Intake;

// Recordings become fixtures, so a token or password must not reach one.
std::string AsRecorded(const link::Line& line, const Intake::Result& result) {
  const bool passed = FirstError(result.problems) == nullptr;
  if (passed && result.frame.kind == "server.hello") {
    return WithoutFields(result.frame.text, intake::TokenPointers(result.frame.fields));
  }
  if (passed || !(line.text.empty() || MentionsSecret(line.text))) return std::string(line.text);
  return Cat(kLeftOut, FirstError(result.problems)->code, " and may hold a secret)");
}

class LiveChecker final : public link::Receiver {
 public:
  LiveChecker(const catalog::Catalog& catalog, const config::Settings& settings,
              const std::string& token, Findings& findings, std::ofstream& recording)
      : state_(settings.alerts, catalog.things()),
        intake_(catalog,
                {.plain_shard = settings.link.shard, .link_token = token, .all_warnings = true}, {},
                state_, log_),
        conversation_(findings),
        recording_(recording) {}

  void OnLine(const link::Peer& peer, const link::Line& line) override {
    const Intake::Result result =
        intake_.Take(peer, line, intake::Arrival::At(SystemClock().Read()));
    if (result.fate == Intake::Fate::kDropped || result.fate == Intake::Fate::kAsked) return;
    if (recording_.is_open()) recording_ << AsRecorded(line, result) << '\n';
    conversation_.Hear({line.text, ++lines_}, result, log_.pending());
    intake_.ClearLog();
  }
  void OnEnd(const link::Peer& peer) override { intake_.sessions().End(peer); }
  bool HasRoom() const override { return true; }

  std::vector<link::Reply> TakeReplies() { return intake_.sessions().TakeChanges().replies; }
  void BreakOff() { conversation_.BreakOff(); }
  std::size_t lines() const { return lines_; }

 private:
  EventLog log_{Cursor{}};
  watch::State state_;
  Intake intake_;
  Conversation conversation_;
  std::ofstream& recording_;
  std::size_t lines_ = 0;
};

}  // namespace

absl::Status CheckLive(const Listening& listening, const catalog::Catalog& catalog,
                       const config::Settings& settings, Findings& findings,
                       absl::FunctionRef<bool()> stop_requested) {
  SW_ASSIGN(const std::string token, link::TokenFor(listening.address, settings.link.zmq));
  std::ofstream recording;
  LiveChecker checker(catalog, settings, token, findings, recording);
  SW_ASSIGN(const auto server, link::Server::Listen(listening.address, settings.link.zmq, checker));
  if (!listening.record_path.empty()) {
    recording.open(listening.record_path, std::ios::binary);
    if (!recording) return Invalid(SystemFailure(listening.record_path).message());
  }
  log::Info("link listening on ", server->tcp_address().ToString());

  const Millis end = listening.length ? Uptime() + *listening.length : Millis::max();
  while (!stop_requested() && Uptime() < end) {
    server->Poll(Millis(50));
    if (recording.is_open() && !recording.flush()) return SystemFailure(listening.record_path);
    for (const link::Reply& reply : checker.TakeReplies()) server->Send(reply);
  }
  checker.BreakOff();
  if (checker.lines() == 0)
    findings.OnProblem(0, {.code = "no-frames", .text = "no emitter sent anything"});
  return absl::OkStatus();
}

}  // namespace shardwire::conform
