#pragma once

namespace shardwire::cli {

// After this, a first SIGINT or SIGTERM asks for a clean stop and a second of its kind quits.
void WatchStopSignals();
bool StopRequested();

}  // namespace shardwire::cli
