#include "simulate/play.h"

#include <utility>

#include "base/log.h"
#include "base/status.h"
#include "os/clock.h"

namespace shardwire::simulate {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// The sidecar misses heartbeats by its own clock, so on a link they keep real time.
constexpr auto kLiveHeartbeat = 5s;
constexpr auto kTranscribedHeartbeat = 6h;
constexpr Millis kTick = 20ms;

// A count that ends between an attempt and its result would look like a broken emitter.
std::string AsLastFrame(const std::string& frame, const World& world) {
  if (!IsLoginAttempt(frame)) return frame;
  Frames instead;
  world.Heartbeat(instead);
  return instead.front();
}

void SayGoodbye(const World& world, LinkClient& link) {
  if (link.welcomes() == 0) return;
  link.Send(Shutdown(world.now()));
  const Clock::time_point deadline = Clock::now() + 2s;
  while (link.welcomed() && link.acked() < link.sent() && Clock::now() < deadline) {
    if (!link.Pump(world.now(), kTick).ok()) break;
  }
  if (link.acked() < link.sent()) {
    log::Warning("stopped with ", link.sent() - link.acked(), " frames not acked");
  }
}

}  // namespace

absl::Status Play(World& world, LinkClient& link, const Pace& pace,
                  absl::FunctionRef<bool()> stop_requested, LoginPort* logins, LinkCodes* codes,
                  absl::FunctionRef<void()> after_step) {
  const auto wants_more = [&] { return pace.frames == 0 || link.sent() < pace.frames; };
  const Clock::duration frame_time =
      pace.frames_per_second == 0 ? 0s : Clock::duration(1s) / pace.frames_per_second;
  std::int64_t sweeps_done = 0;
  bool in_the_present = false;
  Clock::time_point next_step = Clock::now();
  Clock::time_point next_heartbeat = next_step + kLiveHeartbeat;

  while (!stop_requested()) {
    // While the sidecar is away or behind, the world waits, so nothing is dropped.
    while (link.welcomed() && link.HasRoom() && wants_more()) {
      const Clock::time_point now = Clock::now();
      Frames frames;
      if (sweeps_done != link.sweeps_owed()) {
        sweeps_done = link.sweeps_owed();
        world.Sweep(frames);
      } else if (now >= next_heartbeat) {
        next_heartbeat = now + kLiveHeartbeat;
        world.Heartbeat(frames);
      } else if (now >= next_step) {
        const Instant present = Now();
        if (world.NextDue() > present && !std::exchange(in_the_present, true))
          log::Info("the simulated shard is in the present, and goes on in real time");
        world.AdvanceTo(std::min(world.NextDue(), present), frames);
        next_step = std::max(next_step, now - 2 * kTick) + frame_time * std::ssize(frames);
      }
      if (logins != nullptr) logins->Serve(world.now(), frames);
      link.options().Filter(frames);
      if (frames.empty()) break;
      for (const std::string& frame : frames) {
        if (!wants_more()) break;
        link.Send(link.sent() + 1 == pace.frames ? AsLastFrame(frame, world) : frame);
      }
    }
    if (codes != nullptr && link.welcomed() && wants_more()) codes->SendIfDue(world.now(), link);
    SW_TRY(link.Pump(world.now(), kTick));
    if (codes != nullptr) codes->ShowIfAcked(link);
    if (link.welcomed()) after_step();
    if (!wants_more() && link.acked() == link.sent()) return absl::OkStatus();
  }
  SayGoodbye(world, link);
  return absl::OkStatus();
}

absl::Status Transcribe(World& world, const Identity& identity, std::int64_t frames,
                        Instant present, absl::FunctionRef<bool(std::string_view)> take) {
  const Instant end = frames > 0 ? present : std::min(present, world.now() + 30 * 24h);
  if (!take(Hello(identity, world.now()))) return absl::OkStatus();
  std::int64_t seq = 0;
  Frames batch;
  world.Sweep(batch);
  while (true) {
    for (const std::string& frame : batch) {
      const bool last = ++seq == frames;
      if (!take(Numbered(last ? AsLastFrame(frame, world) : frame, seq)) || last)
        return absl::OkStatus();
    }
    if (world.now() >= end) break;
    batch.clear();
    world.AdvanceTo(std::min(end, world.now() + kTranscribedHeartbeat), batch);
    world.Heartbeat(batch);
  }
  if (frames > 0) {
    return Failure("the world reached the present after ", seq,
                   " frames; pass an earlier --start, or more --houses or --vendors");
  }
  take(Numbered(Shutdown(world.now()), seq + 1));
  return absl::OkStatus();
}

}  // namespace shardwire::simulate
