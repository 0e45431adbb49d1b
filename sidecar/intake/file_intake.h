#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "config/settings.h"
#include "intake/intake.h"

namespace shardwire::intake {

// Intake with no network or store, for `check` and `replay`. The files are read as one link.
class FileIntake {
 public:
  struct Step {
    const link::Line& line;
    const Intake::Result& result;
    const std::vector<Batch>& events;
  };

  // `start` is the time of a first frame that has none.
  FileIntake(const catalog::Catalog& catalog, const config::Settings& settings, bool all_warnings,
             Instant start);

  // Calls `observe` after each frame.
  absl::Status Read(const std::string& path, absl::FunctionRef<void(const Step&)> observe);

 private:
  void FollowTime(const Intake::Result& result);

  EventLog log_{Cursor{}};
  watch::State state_;
  Intake intake_;
  link::Peer peer_;
  Instant start_;
  Arrival arrival_;
};

}  // namespace shardwire::intake
