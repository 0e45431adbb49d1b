#include "upkeep/checkpointer.h"

#include "base/counters.h"
#include "base/limits.h"
#include "base/status.h"

namespace shardwire::upkeep {
namespace {

constexpr std::size_t kChunkBytes = 512 * kKiB;
// A start applies that much in under a second.
constexpr std::uint64_t kLeastTailBytes = 128 * kMiB;
// Waiting for a tail in proportion to the state keeps the cost for each frame the same at any size.
constexpr std::uint64_t kTailPerStateByte = 4;
constexpr Millis kLongestWait = std::chrono::hours(1);

}  // namespace

absl::StatusOr<RestoredSizes> RestoreState(store::Reader& reader, watch::State& state) {
  RestoredSizes sizes;
  const auto load = [&](std::string_view chunk) {
    sizes.checkpoint += chunk.size();
    return watch::LoadChunk(chunk, state);
  };
  SW_ASSIGN(const Position upgraded_at, reader.UpgradedAt());
  state.set_upgraded_at(upgraded_at);
  SW_ASSIGN(const Position position, reader.ReadCheckpoint(load));
  watch::FinishLoading(state);
  const auto apply = [&](const Record& record) {
    sizes.tail += record.event.size();
    state.Apply(record);
    return true;
  };
  SW_ASSIGN(const Position start, reader.Start());
  if (position < start) SW_TRY(reader.ScanKept(apply));  // A repair has lost the checkpoint.
  SW_TRY(reader.Scan(std::max(position, start), apply));
  state.held().TakeReleased();
  return sizes;
}

Checkpointer::Checkpointer(store::Journal& journal, watch::State& state,
                           const config::Settings::Journal& limits, RestoredSizes restored)
    : journal_(journal),
      state_(state),
      limits_(limits),
      tail_start_(journal.bytes_written() - static_cast<std::int64_t>(restored.tail)),
      size_(restored.checkpoint) {}

// Retention cannot pass the checkpoint, so its limits bring one on early.
bool Checkpointer::IsDue(Millis uptime) {
  if (journal_.checkpoint() == journal_.last().position) return false;
  if (!tail_since_) tail_since_ = uptime;
  const std::uint64_t enough =
      std::min(std::max(kLeastTailBytes, kTailPerStateByte * size_), limits_.max_size / 4);
  const bool holds_back_trim =
      journal_.bytes() > limits_.max_size && journal_.trimmed() >= journal_.checkpoint();
  return journal_.checkpoint() < wanted_ || holds_back_trim ||
         journal_.bytes_written() - tail_start_ >= static_cast<std::int64_t>(enough) ||
         uptime - *tail_since_ >= std::min(kLongestWait, limits_.max_age / 2);
}

absl::StatusOr<bool> Checkpointer::Step(Millis uptime) {
  if (!writer_) {
    if (!IsDue(uptime)) return false;
    writer_ = std::make_unique<watch::CheckpointWriter>(state_);
    chunk_ = {.position = journal_.last().position};
    tail_start_ = journal_.bytes_written();
    tail_since_.reset();
    size_ = 0;
  }
  if (!std::exchange(chunk_unwritten_, true)) {
    chunk_.bytes = writer_->NextChunk(kChunkBytes);
    chunk_.is_last = writer_->done();
  }
  SW_TRY(journal_.Write(chunk_));
  chunk_unwritten_ = false;
  size_ += chunk_.bytes.size();
  ++chunk_.number;
  if (chunk_.is_last) {
    writer_.reset();
    chunk_ = {};
    Count(Counter::kCheckpoints);
  }
  return true;
}

}  // namespace shardwire::upkeep
