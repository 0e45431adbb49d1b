#include "store/format.h"

#include <charconv>
#include <filesystem>
#include <fstream>

#include "base/log.h"
#include "os/file.h"
#include "store/format_1.h"

namespace shardwire::store {
namespace {

constexpr std::int64_t kApplicationId = 0x53485752;  // "SHWR"

constexpr const char* kTables = R"sql(
CREATE TABLE batches (
  last INTEGER PRIMARY KEY,
  count INTEGER NOT NULL,
  stored_at INTEGER NOT NULL,
  size INTEGER NOT NULL,
  bytes_through INTEGER NOT NULL,
  checksum INTEGER NOT NULL,
  records BLOB NOT NULL);
CREATE TABLE kept (
  position INTEGER PRIMARY KEY,
  size INTEGER NOT NULL,
  checksum INTEGER NOT NULL,
  record BLOB NOT NULL);
CREATE TABLE chunks (
  position INTEGER NOT NULL,
  number INTEGER NOT NULL,
  checksum INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (position, number));
CREATE TABLE epochs (first INTEGER PRIMARY KEY, epoch INTEGER NOT NULL, seal INTEGER);
CREATE TABLE positions (
  name TEXT PRIMARY KEY,
  position INTEGER NOT NULL,
  seal INTEGER) WITHOUT ROWID;
CREATE TABLE cursors (
  output TEXT PRIMARY KEY,
  position INTEGER NOT NULL,
  memo BLOB NOT NULL,
  seal INTEGER) WITHOUT ROWID;
CREATE TABLE marks (
  shard TEXT NOT NULL,
  boot_id TEXT NOT NULL,
  seq INTEGER NOT NULL,
  recency INTEGER NOT NULL,
  runs BLOB,
  seal INTEGER,
  PRIMARY KEY (shard, boot_id)) WITHOUT ROWID;
)sql";

// Formats 1 and 2 lack it.
constexpr const char* kSubscribers = R"sql(
CREATE TABLE IF NOT EXISTS subscribers (
  account TEXT NOT NULL UNIQUE,
  record BLOB NOT NULL,
  seal INTEGER);
)sql";

absl::Status CheckFormat(Database& database) {
  SW_ASSIGN(const std::int64_t application, database.Integer("PRAGMA application_id"));
  SW_ASSIGN(const std::int64_t version, FormatOf(database));
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(
        Cat(database.path(), " has format version ", version, ", from a newer shardwire; this one ",
            "reads version ", kFormatVersion, ". Run the newer one"));
  }
  if (application != kApplicationId || version < 1) {
    return database.Damaged("it is not a shardwire journal");
  }
  return absl::OkStatus();
}

// A row can be out of sight, which no checksum shows.
absl::Status CheckTable(Database& database, const char* pragma) {
  std::string verdict;
  SW_TRY(database.Query(pragma, [&verdict](const Row& row) { verdict = row.Bytes(0); }));
  return verdict == "ok" ? absl::OkStatus() : database.Damaged(verdict);
}

// Made aside and then moved, so that a journal that exists is never empty unless it is damaged.
absl::Status Create(const std::string& path) {
  const std::string draft = path + ".new";
  std::error_code error;
  if (std::filesystem::exists(path + "-wal", error)) {
    return absl::DataLossError(Cat(path, " is missing, but its -wal file is there"));
  }
  std::filesystem::remove(draft, error);
  {
    SW_ASSIGN(const auto database, Database::Open(draft, Database::Access::kWrite));
    SW_TRY(database->Script(Cat("PRAGMA page_size = 4096; PRAGMA journal_mode = MEMORY; BEGIN;",
                                kTables, "PRAGMA application_id = ", kApplicationId,
                                "; PRAGMA user_version = ", kFormatVersion, "; COMMIT")));
  }
  using std::filesystem::perms;
  std::filesystem::permissions(draft, perms::owner_read | perms::owner_write, error);
  std::filesystem::rename(draft, path, error);
  return error ? Failure(path, ": ", error.message()) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<OutputCursors> ReadCursors(Database& database) {
  OutputCursors cursors;
  SW_TRY(database.Query("SELECT output, position, memo FROM cursors", [&cursors](const Row& row) {
    cursors.emplace(row.Bytes(0), OutputCursor{row.Integer(1), Cat(row.Bytes(2))});
  }));
  return cursors;
}

absl::Status ReadSubscribers(Database& database, SubscriberRecords& records) {
  SW_ASSIGN(const std::int64_t tables,
            database.Integer("SELECT count(*) FROM sqlite_master WHERE name = 'subscribers'"));
  if (tables == 0) return absl::OkStatus();
  absl::Status status;
  const auto take = [&](const Row& row) {
    if (row.Integer(2) == 0) return status.Update(database.Damaged("a subscription is damaged"));
    records.emplace(row.Bytes(0), row.Bytes(1));
  };
  // Rows behind a bad page can be reached only from the other side.
  for (const char* sql :
       {"SELECT account, record, seal IS seal(account, record) FROM subscribers ORDER BY rowid",
        "SELECT account, record, seal IS seal(account, record) FROM subscribers ORDER BY rowid "
        "DESC"}) {
    status.Update(database.Query(sql, take));
    if (status.ok()) break;
  }
  status.Update(CheckTable(database, "PRAGMA integrity_check(subscribers)"));
  return status;
}

std::string StagingPath(const std::string& data_dir) {
  return (std::filesystem::path(data_dir) / "staging").string();
}

std::string JournalPath(const std::string& data_dir) {
  return (std::filesystem::path(data_dir) / "journal.db").string();
}

absl::StatusOr<std::unique_ptr<Database>> OpenForWriting(const std::string& data_dir) {
  const std::string path = JournalPath(data_dir);
  if (std::error_code error; !std::filesystem::exists(path, error)) SW_TRY(Create(path));
  SW_ASSIGN(auto database, Database::Open(path, Database::Access::kWrite));
  SW_TRY(CheckFormat(*database));
  // secure_delete: what retention drops is personal data, and must not linger in free pages.
  SW_TRY(database->Script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
      "PRAGMA journal_size_limit = 33554432; PRAGMA temp_store = MEMORY"));
  SW_ASSIGN(const std::int64_t version, FormatOf(*database));
  if (version == 1) SW_TRY(format_1::Migrate(*database));
  SW_TRY(database->Script(kSubscribers));
  if (version < kFormatVersion) {
    // Format 3 reads the older checkpoints too.
    SW_TRY(database->Script(Cat("PRAGMA user_version = ", kFormatVersion)));
    log::Info(path, " was migrated from format ", version, " to format ", kFormatVersion);
  }
  SW_TRY(CheckSeals(*database));
  return database;
}

absl::StatusOr<std::unique_ptr<Database>> OpenForReading(const std::string& path) {
  SW_ASSIGN(auto database, Database::Open(path, Database::Access::kRead));
  // Without this SQLite reads nothing at all from a file that has been cut short.
  SW_TRY(database->Script("PRAGMA writable_schema = ON"));
  SW_TRY(CheckFormat(*database));
  SW_TRY(database->Script("PRAGMA cache_size = -512"));
  return database;
}

bool IsJournal(const std::string& path) {
  constexpr std::size_t kApplicationIdAt = 68;
  std::string header(kApplicationIdAt + 4, '\0');
  std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header));
  return header.ends_with("SHWR");
}

absl::StatusOr<std::int64_t> FormatOf(Database& database) {
  return database.Integer("PRAGMA user_version");
}

absl::Status CheckSeals(Database& database) {
  SW_ASSIGN(const std::int64_t broken, database.Integer(R"sql(
SELECT (SELECT count(*) FROM epochs WHERE seal IS NOT seal(first, epoch))
     + (SELECT count(*) FROM positions WHERE seal IS NOT seal(name, position))
     + (SELECT count(*) FROM cursors WHERE seal IS NOT seal(output, position, memo))
     + (SELECT count(*) FROM marks WHERE seal IS NOT seal(shard, boot_id, seq, recency, runs))
)sql"));
  if (broken > 0) return database.Damaged("a cursor, an ack or a position fails its checksum");
  for (const char* sql : {"PRAGMA integrity_check(epochs)", "PRAGMA integrity_check(positions)",
                          "PRAGMA integrity_check(cursors)", "PRAGMA integrity_check(marks)"}) {
    SW_TRY(CheckTable(database, sql));
  }
  return absl::OkStatus();
}

std::string WitnessPath(const std::string& data_dir) { return JournalPath(data_dir) + "-end"; }

std::string WitnessText(Position last) {
  return Cat(absl::Dec(last, absl::kZeroPad20), " ",
             absl::Hex(Checksum({}, last), absl::kZeroPad16), "\n");
}

Position ReadWitness(const std::string& data_dir) {
  const std::string text = ReadTextFile(WitnessPath(data_dir), 1).value_or("");
  Position last = 0;
  std::from_chars(text.data(), text.data() + text.size(), last);
  return text == WitnessText(last) ? last : 0;
}

absl::StatusOr<std::int64_t> GetPosition(Database& database, std::string_view name) {
  return database.Integer("SELECT position FROM positions WHERE name = ?", name);
}

absl::Status SetPosition(Database& database, std::string_view name, std::int64_t position) {
  return database.Run("INSERT OR REPLACE INTO positions VALUES (?1, ?2, seal(?1, ?2))", name,
                      position);
}

}  // namespace shardwire::store
