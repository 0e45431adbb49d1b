#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "pipeline/intake.h"

namespace shardwire::pipeline {

// Intake with no network or store, for `check` and `replay`. The files are read as one link.
class FileIntake {
 public:
  struct Step {
    std::size_t line;
    const Intake::Result& result;
    const std::vector<Batch>& events;
  };

  // `start` is the time of a first frame that has none.
  FileIntake(const Catalog& catalog, const std::string& plain_shard, bool all_warnings,
             Instant start);

  // Calls `observe` after each frame.
  absl::Status Read(const std::string& path, absl::FunctionRef<void(const Step&)> observe);

 private:
  EventLog log_{Cursor{}};
  Intake intake_;
  link::Peer peer_;
  Instant previous_time_;
};

}  // namespace shardwire::pipeline
