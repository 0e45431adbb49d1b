#include "cli/stop_signal.h"

#include <atomic>
#include <csignal>

namespace shardwire::cli {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

void WatchStopSignals() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool StopRequested() { return stop_requested; }

}  // namespace shardwire::cli
