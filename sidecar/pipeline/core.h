#pragma once

#include <memory>
#include <vector>

#include "config/settings.h"
#include "pipeline/catalog.h"
#include "pipeline/checkpointer.h"
#include "pipeline/delivery.h"

namespace shardwire::pipeline {

// An open data folder with its state restored and its delivery running: a sidecar less its sockets.
struct Core {
  static absl::StatusOr<std::unique_ptr<Core>> Open(const config::Settings& settings);

  const config::Settings settings;
  const Catalog catalog;
  std::unique_ptr<store::Journal> journal;
  store::Reader reader;  // The main thread's.
  rules::State state;
  std::vector<LinkMark> marks;
  RestoredSizes restored;
  std::string probe_password;
  std::unique_ptr<Delivery> delivery;  // Null where there is no Kafka.
};

// With their secrets read.
absl::StatusOr<kafka::Options> KafkaOptions(const config::Settings::Kafka& settings,
                                            const Catalog& catalog, Epoch journal_id);

}  // namespace shardwire::pipeline
