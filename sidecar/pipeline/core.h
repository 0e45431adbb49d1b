#pragma once

#include <memory>
#include <optional>

#include "intake/loop.h"
#include "outputs/market/market.h"
#include "pipeline/ways.h"

namespace shardwire::pipeline {

// An open data folder with its intake and its outputs running: a sidecar less its sockets.
struct Core {
  static absl::StatusOr<std::unique_ptr<Core>> Open(const config::Settings& settings,
                                                    const std::string& link_token = "",
                                                    WayToPlayers mail = nullptr);

  const catalog::Catalog catalog;
  std::unique_ptr<intake::DataFolder> folder;
  market::Market market;
  outputs::Outputs outputs;
  std::optional<intake::Loop> loop;
};

}  // namespace shardwire::pipeline
