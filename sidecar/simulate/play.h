// Drives a world: at a pace over a link, or at once into lines of text.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "simulate/link_client.h"
#include "simulate/link_codes.h"
#include "simulate/login_port.h"
#include "simulate/world.h"

namespace shardwire::simulate {

struct Pace {
  std::int64_t frames_per_second = 4;  // 0: as fast as they are acked.
  std::int64_t frames = 0;             // Stop once this many are acked. 0: never.
};

// The world's clock jumps from one happening to the next until it meets the wall clock, and then
// keeps step with it. Each welcome is followed by a sweep, and a stop by server.shutdown.
absl::Status Play(
    World& world, LinkClient& link, const Pace& pace, absl::FunctionRef<bool()> stop_requested,
    LoginPort* logins = nullptr, LinkCodes* codes = nullptr,
    absl::FunctionRef<void()> after_step = [] {});

// Hands over a hello and then numbered frames, while `take` returns true: `frames` of them, or with
// 0, thirty days and a shutdown. It fails rather than pass `present`.
absl::Status Transcribe(World& world, const Identity& identity, std::int64_t frames,
                        Instant present, absl::FunctionRef<bool(std::string_view)> take);

}  // namespace shardwire::simulate
