#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/instant.h"
#include "event/batch.h"
#include "event/cursor.h"
#include "json/writer.h"

namespace shardwire {

struct Envelope {
  std::string_view type;
  Route route;
  Instant time;
  int protocol = 0;          // Names the data's schema; 0 for a kind that has none.
  bool keyed_by_id = false;  // So that compaction keeps it, though it has no subject.
};

// Numbers events, writes them as CloudEvents, and holds them until they are stored or printed.
class EventLog {
 public:
  // New events follow `last`, and carry its epoch.
  explicit EventLog(Cursor last);

  // `write_data` writes one JSON object.
  Position Append(const Envelope& envelope, absl::FunctionRef<void(JsonWriter&)> write_data);

  // A record that is no new event: a copy, a note or a tombstone.
  void Append(const Route& route, std::string_view text) {
    last_record_ = NextBatch().Append(route, text);
    last_news_ = last_.position;
  }

  // An earlier event, under a new id.
  void AppendAgain(const Record& old, Origin origin);

  // What Append wrote last. It lives until the log changes.
  const Record& last_record() const { return last_record_; }
  Cursor last() const { return last_; }
  // The last record that is no heartbeat.
  Position last_news() const { return last_news_; }
  const std::vector<Batch>& pending() const { return pending_; }
  std::size_t pending_bytes() const;
  void ClearPending() { pending_.clear(); }
  std::vector<SharedBatch> TakePending();

 private:
  Batch& NextBatch();

  std::string opening_;  // Of every event, up to its position.
  Cursor last_;
  Position last_news_;
  std::vector<Batch> pending_;
  Record last_record_;
};

}  // namespace shardwire
