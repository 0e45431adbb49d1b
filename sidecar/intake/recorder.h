// Gets events into the journal, and old ones out of it.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/log.h"
#include "config/settings.h"
#include "event/event_log.h"
#include "link/sessions.h"
#include "outputs/owed/claims.h"
#include "store/journal.h"
#include "watch/state.h"

namespace shardwire::intake {

class Recorder {
 public:
  // Retention sets aside the endings of accounts that `debtors` have yet to deliver.
  Recorder(store::Journal& journal, watch::State& state, const config::Settings::Journal& limits,
           Millis uptime, std::vector<std::string> debtors = {})
      : journal_(journal),
        state_(state),
        debtors_(std::move(debtors)),
        limits_(limits),
        origin_(journal.stored_at() - uptime) {}

  // The journal's own time, which passes only while a sidecar runs. So a step of the machine's
  // clock neither empties the journal nor stops retention. Any thread may call it.
  Instant JournalTime(Millis uptime) const { return origin_ + uptime; }

  // Syncs the log's pending events with the marks, and returns them. After a failure, call again
  // with the same. The cursors are stored once a second at most, or with `subscribers`.
  absl::StatusOr<std::vector<SharedBatch>> Commit(EventLog& log,
                                                  const link::Sessions::Changes& changes,
                                                  store::OutputCursors cursors, Millis uptime,
                                                  store::SubscriberRecords subscribers = {});
  bool TakesCursors(Millis uptime) const { return uptime >= next_save_; }
  absl::Status SaveProgress(store::OutputCursors cursors, store::SubscriberRecords subscribers);

  // One bounded step of retention, which never passes `delivered`.
  // Returns whether there may be more to do.
  absl::StatusOr<bool> Trim(std::optional<Position> delivered, Millis uptime);

  // Not ok where the journal is at its size and holds only what Kafka lacks.
  absl::Status CheckRoom() const;
  bool WaitsForKafka(std::optional<Position> delivered) const {
    return delivered && *delivered < journal_.checkpoint();
  }

 private:
  absl::Status ReleasePaidDebts(const owed::Claims& claims);

  store::Journal& journal_;
  watch::State& state_;
  const std::vector<std::string> debtors_;
  std::optional<std::vector<Position>> kept_for_debtors_;  // Absent until it has been read.
  std::vector<Position> released_;
  config::Settings::Journal limits_;
  const Instant origin_;
  Millis next_save_{};
  Millis next_trim_{};
  Millis next_scrub_{};
  bool scrub_due_ = false;
};

}  // namespace shardwire::intake
