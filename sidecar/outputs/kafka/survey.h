// What a compacted topic holds, and where its keys belong.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "outputs/errand.h"
#include "outputs/kafka/topics.h"

namespace shardwire::kafka {

// Among the first `count` partitions.
int PartitionOf(const Options& options, std::string_view key, int count);

// Reads one topic, each partition from an offset on.
class Survey {
 public:
  enum class Extent { kSample, kWhole };

  static absl::StatusOr<std::unique_ptr<Survey>> Open(const Options& options,
                                                      const std::string& topic, const Ends& from,
                                                      Extent extent);
  virtual ~Survey() = default;

  // It blocks for a moment at most. Returns whether it has reached the end.
  virtual absl::StatusOr<bool> Step() = 0;
  absl::Status Finish();

  void AddLiveKeys(const Options& options, const std::string& topic, outputs::Errand& errand) const;
  // The most partitions, up to `count`, among which every key is where it belongs.
  std::optional<int> PartitionsInUse(const Options& options, int count) const;
  bool HasKeyInTwoPartitions() const;
  // Whether it holds an event of our journal that lies past `end`.
  bool IsAheadOf(const Options& options, Position end) const;

 protected:
  // `event` is absent in a tombstone.
  void Take(std::string_view key, int partition, std::optional<std::string_view> event);

 private:
  // The id of each key's last record in each partition, unless that is a tombstone.
  std::map<std::pair<std::string, int>, std::optional<Cursor>> live_;
  std::map<Epoch, Position> newest_;  // By the journal's bits.
};

}  // namespace shardwire::kafka
