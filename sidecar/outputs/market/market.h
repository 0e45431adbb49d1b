// What the market's output and its searches share. Any thread may use it.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "base/shared.h"
#include "outputs/market/index.h"
#include "store/reader.h"

namespace shardwire::market {

inline constexpr const char* kOutputName = "market";

// Each fails with absl::FailedPreconditionError while the index is being built: a part must not
// pass for all.
class Market {
 public:
  // It reads the page's items from the journal, and holds no lock meanwhile.
  absl::StatusOr<Found> Find(const Search& search, store::Reader& reader);
  absl::StatusOr<std::vector<Property>> Properties();

 private:
  friend class Indexer;

  FairMutex mutex_;
  std::unique_ptr<Index> index_;
  bool whole_ = false;
};

}  // namespace shardwire::market
