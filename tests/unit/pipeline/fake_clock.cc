// The linker's --wrap, set in CMakeLists.txt, sends the sidecar's calls here.
#include "pipeline/fake_clock.h"

#include <ctime>

namespace shardwire::pipeline {
namespace {

FakeClock* current = nullptr;

}  // namespace

FakeClock::FakeClock(Instant start) : now_{start, std::chrono::hours(1)} { current = this; }
FakeClock::~FakeClock() { current = nullptr; }

Instant RealNow() asm("__real__ZN9shardwire3NowEv");
Instant WrappedNow() asm("__wrap__ZN9shardwire3NowEv");
Millis RealUptime() asm("__real__ZN9shardwire6UptimeEv");
Millis WrappedUptime() asm("__wrap__ZN9shardwire6UptimeEv");
int RealSleep(const timespec* span, timespec* left) asm("__real_nanosleep");
int WrappedSleep(const timespec* span, timespec* left) asm("__wrap_nanosleep");

Instant WrappedNow() { return current == nullptr ? RealNow() : current->now().wall; }
Millis WrappedUptime() { return current == nullptr ? RealUptime() : current->now().uptime; }

int WrappedSleep(const timespec* span, timespec* left) {
  if (current == nullptr) return RealSleep(span, left);
  current->Advance(std::chrono::ceil<Millis>(std::chrono::seconds(span->tv_sec) +
                                             std::chrono::nanoseconds(span->tv_nsec)));
  return 0;
}

}  // namespace shardwire::pipeline
