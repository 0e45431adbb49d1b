// The shard's end of the reliable link: hello, seq, acks, resend and reconnect.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "simulate/emitter_options.h"
#include "simulate/frames.h"
#include "simulate/line_socket.h"

namespace shardwire::simulate {

class LinkClient {
 public:
  LinkClient(Address address, Identity identity)
      : address_(std::move(address)), identity_(std::move(identity)) {}

  // Numbers the frame and keeps it until it is acked. Callers wait for HasRoom() between batches.
  void Send(std::string_view frame);
  bool HasRoom() const { return unacked_.size() < kWindow; }

  // What a player types after the command; with no words at all, the player enters the world.
  void Ask(std::string_view acct, const std::vector<std::string>& words);
  std::optional<std::vector<std::string>> TakeAnswer() { return std::exchange(answer_, {}); }

  // One bounded step, of about `wait` at most. `shard_time` stamps a hello. It fails on a refusal,
  // and where no sidecar answers at first; once welcomed, it reconnects for ever.
  absl::Status Pump(Instant shard_time, Millis wait);

  const EmitterOptions& options() const { return options_; }
  // Rises with each welcome, and each change of options, that calls for a whole sweep.
  std::int64_t sweeps_owed() const { return welcomes_ + switchings_; }
  bool welcomed() const { return welcomed_; }
  std::int64_t welcomes() const { return welcomes_; }
  std::int64_t sent() const { return acked_ + std::ssize(unacked_); }
  std::int64_t acked() const { return acked_; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::size_t kWindow = 1000;

  absl::Status Hear(const std::string& line, Instant shard_time);
  absl::Status Release(std::int64_t seq);
  absl::Status Lost(const absl::Status& cause);

  const Address address_;
  const Identity identity_;
  EmitterOptions options_;
  std::int64_t switchings_ = 0;
  const Clock::time_point started_ = Clock::now();
  Clock::time_point dialled_;
  std::unique_ptr<LineSocket> socket_;
  bool welcomed_ = false;
  std::int64_t welcomes_ = 0;
  std::int64_t acked_ = 0;
  std::deque<std::string> unacked_;
  std::int64_t asks_ = 0;
  std::optional<std::vector<std::string>> answer_;
};

}  // namespace shardwire::simulate
