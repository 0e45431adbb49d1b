// The state as chunks of bytes. docs/internals/journal.md gives the layout.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "watch/state.h"

namespace shardwire::watch {

// Saves the state as it is when this is made, however it changes between the steps. It must be run
// to its end, unless the state is used no more.
class CheckpointWriter {
 public:
  explicit CheckpointWriter(State& state);
  CheckpointWriter(const CheckpointWriter&) = delete;
  CheckpointWriter& operator=(const CheckpointWriter&) = delete;

  // About `bytes` more of it.
  std::string NextChunk(std::size_t bytes);
  bool done() const { return done_; }

 private:
  State& state_;
  std::string chunk_;
  bool done_ = false;
};

// Chunks go in the order that they were written.
absl::Status LoadChunk(std::string_view chunk, State& state);
// After the last chunk.
void FinishLoading(State& state);

}  // namespace shardwire::watch
