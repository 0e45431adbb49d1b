#include "store/renewal.h"

#include <array>

namespace shardwire::store {
namespace {

struct RenewedTable {
  const char* name;
  const char* columns;
  const char* blob;
};

constexpr std::array kRenewedTables = {
    RenewedTable{"batches", "last, count, stored_at, size, bytes_through, checksum, records",
                 "records"},
    RenewedTable{"kept", "position, size, checksum, record", "record"},
    RenewedTable{"chunks", "rowid, position, number, checksum, bytes", "bytes"},
    RenewedTable{"subscribers", "rowid, account, record, seal", "record"}};

// The ids of the next rows, up to about 2 MiB.
std::string SomeRows(std::string_view table, std::string_view blob, std::string_view after) {
  return Cat(
      "SELECT id FROM (SELECT id, sum(n) OVER (ORDER BY id) - n AS earlier FROM (SELECT rowid AS "
      "id, length(",
      blob, ") AS n FROM ", table, " WHERE rowid > ", after,
      " ORDER BY rowid LIMIT 4000)) WHERE earlier < 2097152");
}

absl::StatusOr<bool> ChangesRows(Database& database, const std::string& sql) {
  SW_TRY(database.Script(sql));
  SW_ASSIGN(const std::int64_t changed, database.Integer("SELECT changes()"));
  return changed > 0;
}

}  // namespace

bool Renewal::done() const { return table == kRenewedTables.size(); }

absl::Status Renewal::Step(Database& database) {
  const auto& [name, columns, blob] = kRenewedTables.at(table);
  if (stage == Stage::kBeginning) {
    std::string definition;
    SW_TRY(AbandonRenewal(database));
    SW_TRY(database.Query(
        "SELECT substr(sql, instr(sql, '(')) FROM sqlite_master WHERE name = ?",
        [&definition](const Row& row) { definition = row.Bytes(0); }, std::string_view(name)));
    stage = Stage::kCopying;
    return database.Script(Cat("CREATE TABLE spare ", definition,
                               "; CREATE TRIGGER mirror AFTER DELETE ON ", name,
                               " BEGIN DELETE FROM spare WHERE rowid = old.rowid; END"));
  }
  if (stage == Stage::kCopying) {
    const std::string copy =
        Cat("INSERT OR REPLACE INTO spare (", columns, ") SELECT ", columns, " FROM ", name,
            " WHERE rowid IN (",
            SomeRows(name, blob, "(SELECT coalesce(max(rowid), 0) FROM spare)"), ")");
    // Twice, since each commit in between leaves the first one something to copy.
    SW_TRY(database.Script(copy));
    SW_ASSIGN(const bool more, ChangesRows(database, copy));
    if (more) return absl::OkStatus();
    stage = Stage::kClearing;
    return database.Script(Cat("DROP TRIGGER mirror; ALTER TABLE ", name,
                               " RENAME TO outworn; ALTER TABLE spare RENAME TO ", name));
  }
  SW_ASSIGN(const bool more, ChangesRows(database, Cat("DELETE FROM outworn WHERE rowid IN (",
                                                       SomeRows("outworn", blob, "0"), ")")));
  if (more) return absl::OkStatus();
  *this = {table + 1};
  return AbandonRenewal(database);
}

absl::Status AbandonRenewal(Database& database) {
  return database.Script(
      "DROP TRIGGER IF EXISTS mirror; DROP TABLE IF EXISTS spare; DROP TABLE IF EXISTS outworn");
}

}  // namespace shardwire::store
