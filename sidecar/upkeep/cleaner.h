// Forgets a shard or erases an account, in small steps between the commits.

#pragma once

#include <optional>
#include <string>

#include "base/shared.h"
#include "link/sessions.h"
#include "upkeep/checkpointer.h"
#include "upkeep/cleanup.h"
#include "upkeep/redactor.h"
#include "watch/processor.h"

namespace shardwire::upkeep {

class Cleaner {
 public:
  struct Parts {
    const catalog::Catalog& catalog;
    store::Journal& journal;
    store::Reader& reader;
    watch::State& state;
    watch::Processor& processor;
    link::Sessions& sessions;
    Checkpointer& checkpointer;
  };

  explicit Cleaner(const Parts& parts) : parts_(parts) {}

  // What would go. It fails where the clean-up cannot be done now.
  absl::StatusOr<CleanupProgress> Preview(const Cleanup& cleanup) const;
  absl::StatusOr<CleanupProgress> Start(const Cleanup& cleanup);
  // Only where every event is committed. Returns whether there is more to do at once.
  bool Step(Instant now);
  bool idle() const { return stage_ == Stage::kIdle; }
  // Any thread may call it.
  CleanupProgress progress() const { return progress_.Get(); }

 private:
  // An erasure saves the state before it rewrites any event, so that no start folds in the holes.
  enum class Stage {
    kIdle,
    kForgetting,
    kAmending,
    kSaving,
    kRewriting,
    kRenewing,
    kScrubbing,
    kEnding,
    kFinishing
  };

  absl::StatusOr<Stage> Advance(Instant now);
  // Replaces some of the live events that name the account. Returns whether those were the last.
  absl::StatusOr<bool> AmendSome();

  const Parts parts_;
  Stage stage_ = Stage::kIdle;
  Cleanup cleanup_;
  std::optional<Redactor> redactor_;
  store::Renewal renewal_;
  Position amended_ = 0;
  Position rewritten_ = 0;
  Position through_ = 0;
  Shared<CleanupProgress> progress_{{.failure = "no clean-up has run since the sidecar started"}};
};

}  // namespace shardwire::upkeep
