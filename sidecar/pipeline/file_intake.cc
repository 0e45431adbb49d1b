#include "pipeline/file_intake.h"

#include "link/frame_file.h"

namespace shardwire::pipeline {

FileIntake::FileIntake(const Catalog& catalog, const std::string& plain_shard, bool all_warnings,
                       Instant start)
    : intake_(catalog,
              {.source = IntakeOptions::Source::kFile,
               .plain_shard = plain_shard,
               .all_warnings = all_warnings},
              {}, log_),
      previous_time_(start) {}

absl::Status FileIntake::Read(const std::string& path,
                              absl::FunctionRef<void(const Step&)> observe) {
  return link::ReadFrameFile(path, link::TopArray::kFrames, [&](const link::Line& line) {
    const Intake::Result result = intake_.Take(peer_, line, {previous_time_});
    // A bad frame's time is no better than the rest of it.
    if (FirstError(result.problems) == nullptr) {
      previous_time_ = result.frame.time.value_or(previous_time_);
    }
    observe({line.number, result, log_.pending()});
    log_.ClearPending();
    intake_.sessions().TakeChanges();
  });
}

}  // namespace shardwire::pipeline
