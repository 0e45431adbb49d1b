#include "intake/file_intake.h"

#include "link/frame_file.h"

namespace shardwire::intake {

FileIntake::FileIntake(const catalog::Catalog& catalog, const config::Settings& settings,
                       bool all_warnings, Instant start)
    : state_(settings.alerts, catalog.things()),
      intake_(catalog,
              {.source = IntakeOptions::Source::kFile,
               .plain_shard = settings.link.shard,
               .all_warnings = all_warnings},
              {}, state_, log_),
      start_(start),
      arrival_{.time = start} {}

absl::Status FileIntake::Read(const std::string& path,
                              absl::FunctionRef<void(const Step&)> observe) {
  return link::ReadFrameFile(path, link::TopArray::kFrames, [&](const link::Line& line) {
    const Intake::Result result = intake_.Take(peer_, line, arrival_);
    FollowTime(result);
    observe({line, result, log_.pending()});
    // Nothing is stored, and nobody is answered.
    intake_.ClearLog();
    intake_.sessions().TakeChanges();
  });
}

// A file does not say when a frame arrived. So only a lone leap far into the future is taken for a
// wrong clock, and a second frame out there is believed.
void FileIntake::FollowTime(const Intake::Result& result) {
  constexpr std::chrono::days kLeap(365);
  // A bad frame's time is no better than the rest of it.
  if (!result.frame.time || FirstError(result.problems) != nullptr) return;
  if (*result.frame.time > arrival_.believable) {
    arrival_.believable = kLastInstant;
  } else {
    arrival_.time = *result.frame.time;
    arrival_.believable = std::max(arrival_.time + kLeap, start_ + kMaxClockLead);
  }
}

}  // namespace shardwire::intake
