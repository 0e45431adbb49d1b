// The data folder's format. docs/internals/journal.md describes it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "event/batch.h"
#include "store/database.h"

namespace shardwire::store {

inline constexpr std::int64_t kFormatVersion = 3;

struct OutputCursor {
  Position position = 0;  // The last event that the output has confirmed.
  std::string memo;       // Whatever else it must remember.

  bool operator==(const OutputCursor&) const = default;
};
// By each output's key.
using OutputCursors = std::map<std::string, OutputCursor, std::less<>>;
absl::StatusOr<OutputCursors> ReadCursors(Database& database);

// By <shard>/<account>. They are apart from the events, so that an address can be deleted at once.
using SubscriberRecords = std::map<std::string, std::string>;
// After a failure, `records` still has all that could be read.
absl::Status ReadSubscribers(Database& database, SubscriberRecords& records);

// Where a restore or a repair makes the new journal.
std::string StagingPath(const std::string& data_dir);
std::string JournalPath(const std::string& data_dir);

// Both refuse a file that is not a journal, or is of a newer format. The writer makes one where
// none is, and migrates an older one.
absl::StatusOr<std::unique_ptr<Database>> OpenForWriting(const std::string& data_dir);
absl::StatusOr<std::unique_ptr<Database>> OpenForReading(const std::string& path);

// By its header alone, so it takes no lock and makes no file.
bool IsJournal(const std::string& path);
absl::StatusOr<std::int64_t> FormatOf(Database& database);

// Every row of the small tables has a checksum. A batch or a chunk is checked as it is read.
absl::Status CheckSeals(Database& database);

// The last event that a commit has synced, kept apart from the journal. SQLite takes a damaged
// write-ahead log for one that a crash cut short, and only this shows the difference.
std::string WitnessPath(const std::string& data_dir);
std::string WitnessText(Position last);
// 0 where there is none.
Position ReadWitness(const std::string& data_dir);

// Named positions, kept in the `positions` table; 0 until set.
inline constexpr std::string_view kTrimmed = "trimmed";
inline constexpr std::string_view kBytesTrimmed = "bytes trimmed";
inline constexpr std::string_view kJournalId = "id";
inline constexpr std::string_view kCheckpoint = "checkpoint";
inline constexpr std::string_view kChunkCount = "checkpoint chunks";
inline constexpr std::string_view kUpgraded = "upgraded";  // The last event of format 1.
absl::StatusOr<std::int64_t> GetPosition(Database& database, std::string_view name);
absl::Status SetPosition(Database& database, std::string_view name, std::int64_t position);

}  // namespace shardwire::store
