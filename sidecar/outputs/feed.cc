#include "outputs/feed.h"

#include "base/limits.h"
#include "base/status.h"

namespace shardwire::outputs {
namespace {

// A few full commits.
constexpr std::size_t kMaxFreshBytes = 4 * kMiB;

}  // namespace

void Feed::Offer(std::span<const SharedBatch> batches) {
  if (batches.empty()) return;
  fresh_.With([batches](std::deque<SharedBatch>& fresh) {
    fresh.insert(fresh.end(), batches.begin(), batches.end());
    std::size_t bytes = 0;
    auto kept = fresh.rbegin();
    while (kept != fresh.rend() && (bytes += (*kept)->bytes.capacity()) <= kMaxFreshBytes) ++kept;
    fresh.erase(fresh.begin(), kept.base());
  });
  end_ = batches.back()->last();
  wakeup_.Notify();
}

absl::Status Feed::Scan(Position position, absl::FunctionRef<bool(const Record&)> visit) {
  for (const Position end = end_; position < end; position = current_->last()) {
    if (!current_ || !current_->Holds(position + 1)) {
      SW_ASSIGN(current_, BatchAfter(position));
    }
    if (!current_->ForEach(position, visit)) break;
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Feed::ReadOne(Position position, absl::FunctionRef<void(const Record&)> take) {
  if (!current_ || !current_->Holds(position)) return reader_.ReadOne(position, take);
  current_->ForEach(position - 1, [take](const Record& record) {
    take(record);
    return false;
  });
  return true;
}

void Feed::DropCopies() {
  current_.reset();
  reader_.DropCache();
}

absl::StatusOr<SharedBatch> Feed::BatchAfter(Position position) {
  SharedBatch found = fresh_.With([position](std::deque<SharedBatch>& fresh) {
    while (!fresh.empty() && fresh.front()->last() <= position) fresh.pop_front();
    return !fresh.empty() && fresh.front()->Holds(position + 1) ? fresh.front() : nullptr;
  });
  if (found) return found;
  Batch batch;
  SW_ASSIGN(const bool stored, reader_.ReadBatchAfter(position, batch));
  if (!stored) return Failure("the journal cannot be read after event ", position);
  return std::make_shared<const Batch>(std::move(batch));
}

}  // namespace shardwire::outputs
