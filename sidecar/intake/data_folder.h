#pragma once

#include <memory>
#include <vector>

#include "catalog/catalog.h"
#include "notify/book.h"
#include "upkeep/checkpointer.h"

namespace shardwire::intake {

// A data folder that is open for writing, with its state restored.
struct DataFolder {
  static absl::StatusOr<std::unique_ptr<DataFolder>> Open(const config::Settings& settings,
                                                          const catalog::Catalog& catalog);

  std::unique_ptr<store::Journal> journal;
  store::Reader reader;  // The intake thread's.
  watch::State state;
  notify::Book book;
  std::vector<LinkMark> marks;
  upkeep::RestoredSizes restored;
};

}  // namespace shardwire::intake
