// A chunk is a run of entries: a shard's name, a part number, and that part's members in a fixed
// order. Numbers are little-endian; texts and lists start with a 4-byte count; an optional starts
// with a 1-byte flag. In format 2, each member's tag is its place in that order, from 1.
#include "store/format_1.h"

#include <array>
#include <cstring>
#include <tuple>
#include <vector>

#include "base/tagged.h"
#include "json/writer.h"
#include "store/format.h"

namespace shardwire::store::format_1 {
namespace {

template <typename... Types>
struct Struct {
  std::tuple<Types...> members;

  static void Members(auto& self, auto& archive) {
    tagged::Tag tag = 0;
    std::apply([&](auto&... member) { (archive(++tag, member), ...); }, self.members);
  }
};

using Byte = std::uint8_t;    // A flag or an enumeration.
using Number = std::int64_t;  // A count, a position, or milliseconds.
using Serial = std::uint32_t;
using Text = std::string;
template <typename T>
using Maybe = std::optional<T>;
template <typename T>
using List = std::vector<T>;

// A name and its owner's. Format 2 has them as one JSON object, and no member for the next tag.
struct Names : Text {};
struct Gap {
  explicit operator bool() const { return false; }
  Number operator*() const { return 0; }
};

// id, rule, level, acct, serial, name, owner's name, map, ip, due at, dismissal cause, position
using Alert = Struct<Text, Byte, Text, Text, Maybe<Serial>, Names, Gap, Text, Text, Maybe<Number>,
                     Text, Number>;
// position, acct, name, owner's name, map, due at, stage, lease ends, ending, appeared at,
// raises (level, at), alert
using Property = Struct<Number, Text, Names, Gap, Text, Maybe<Number>, Byte, Byte, Byte,
                        Maybe<Number>, List<Struct<Text, Number>>, Maybe<Alert>>;
// sweep (open, sound, listed, removed), swept before, doubted at
using Holdings = Struct<Struct<Byte, Byte, List<Serial>, List<Serial>>, Byte, Number>;
// boot id, clock, clock set, dropped, heartbeat, alerts opened, down, houses, vendors
using Shard =
    Struct<Text, Number, Byte, Number, Maybe<Number>, Number, Maybe<Alert>, Holdings, Holdings>;

// Bytes that run out give zeros from there on.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool done() const { return rest_.empty() || !ok_; }
  template <typename T>
  T Read() {
    T value{};
    Get(value);
    return value;
  }

 private:
  std::string_view Take(std::size_t size) {
    ok_ = ok_ && size <= rest_.size();
    const std::string_view taken = rest_.substr(0, ok_ ? size : 0);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  void Get(std::integral auto& number) {
    const std::string_view bytes = Take(sizeof number);
    if (ok_) std::memcpy(&number, bytes.data(), sizeof number);
  }
  void Get(Text& text) { text = Take(Read<std::uint32_t>()); }
  void Get(Names& names) {
    JsonWriter json(names);
    json.BeginObject().FieldUnlessEmpty("name", Read<Text>());
    json.FieldUnlessEmpty("ownerName", Read<Text>()).EndObject();
  }
  void Get(Gap& /*gap*/) {}
  template <typename T>
  void Get(Maybe<T>& value) {
    if (Read<Byte>() != 0) value = Read<T>();
  }
  template <typename T>
  void Get(List<T>& list) {
    for (auto left = Read<std::uint32_t>(); left > 0 && ok_; --left) list.push_back(Read<T>());
  }
  template <typename... Types>
  void Get(Struct<Types...>& value) {
    std::apply([this](auto&... member) { (this->Get(member), ...); }, value.members);
  }

  std::string_view rest_;
  bool ok_ = true;
};

template <typename... Types>
void ConvertEntry(const Text& shard, Byte part, Unpacker& in, std::string& out) {
  tagged::Writer{out}(part, Struct<Text, Types...>{{shard, in.Read<Types>()...}});
}

}  // namespace

absl::StatusOr<std::string> ConvertChunk(std::string_view chunk) {
  using Timer = Maybe<Number>;
  constexpr std::array kParts = {
      ConvertEntry<Shard>,
      ConvertEntry<Serial, Timer, Property>,                                        // Houses.
      ConvertEntry<Serial, Timer, Property>,                                        // Vendors.
      ConvertEntry<Struct<Text, Text, Number>, Timer, Struct<Text, Text, Number>>,  // Attempts.
      ConvertEntry<Text, Timer, List<Number>>,                                      // Failures.
      ConvertEntry<Struct<Text, Byte, Text>, Timer, Alert>,                         // Login alerts.
      ConvertEntry<Text, Timer, List<Number>>};                                     // Addresses.
  std::string converted;
  Unpacker in(chunk);
  while (!in.done()) {
    const auto shard = in.Read<Text>();
    const auto part = in.Read<Byte>();
    if (part >= kParts.size()) return absl::DataLossError("an entry is of no known part");
    kParts[part](shard, part, in, converted);
  }
  if (!in.ok()) return absl::DataLossError("an entry is cut short");
  return converted;
}

absl::Status Migrate(Database& database) {
  return database.Transaction([&]() -> absl::Status {
    SW_ASSIGN(const Position checkpoint, GetPosition(database, "checkpoint"));
    SW_ASSIGN(const std::int64_t count, GetPosition(database, "checkpoint chunks"));
    SW_TRY(database.Run("DELETE FROM chunks WHERE position != ?", checkpoint));
    for (std::int64_t number = 0; number < count; ++number) {
      absl::StatusOr<std::string> chunk;
      const auto convert = [&](const Row& row) {
        if (row.Integer(0) == Checksum(row.Bytes(1), number)) chunk = ConvertChunk(row.Bytes(1));
      };
      SW_TRY(
          database.Query("SELECT checksum, bytes FROM chunks WHERE number = ?", convert, number));
      if (!chunk.ok()) return database.Damaged("its checkpoint cannot be read");
      SW_TRY(database.Run("UPDATE chunks SET checksum = ?, bytes = ? WHERE number = ?",
                          Checksum(*chunk, number), Blob{*chunk}, number));
    }
    return database.Script(R"sql(
CREATE TABLE cursors (
  output TEXT PRIMARY KEY,
  position INTEGER NOT NULL,
  memo BLOB NOT NULL,
  seal INTEGER) WITHOUT ROWID;
INSERT INTO cursors
  SELECT name, position, x'', seal(name, position, x'') FROM positions WHERE name = 'kafka';
DELETE FROM positions WHERE name = 'kafka';
INSERT INTO positions
  SELECT 'bytes trimmed', bytes_through - size FROM batches ORDER BY last LIMIT 1;
INSERT INTO positions
  SELECT 'upgraded', max(coalesce((SELECT max(last) FROM batches), 0), coalesce(max(position), 0))
  FROM positions WHERE name = 'trimmed';
ALTER TABLE positions ADD COLUMN seal INTEGER;
UPDATE positions SET seal = seal(name, position);
ALTER TABLE epochs ADD COLUMN seal INTEGER;
UPDATE epochs SET seal = seal(first, epoch);
ALTER TABLE marks ADD COLUMN runs BLOB;
ALTER TABLE marks ADD COLUMN seal INTEGER;
UPDATE marks SET seal = seal(shard, boot_id, seq, recency, runs);
PRAGMA user_version = 2;
)sql");
  });
}

}  // namespace shardwire::store::format_1
