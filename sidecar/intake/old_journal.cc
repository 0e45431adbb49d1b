#include "intake/old_journal.h"

#include "rules/checkpoint.h"
#include "store/reader.h"

namespace shardwire::intake {
namespace {

// Returns the last event that it covers. Of a damaged one only the rosters are kept, since the
// other tables would not fit together.
Position LoadWhatIsSound(store::Reader& reader, rules::State& state) {
  const absl::StatusOr<Position> position = reader.ReadCheckpoint(
      [&state](std::string_view chunk) { return rules::LoadChunk(chunk, state); });
  if (position.ok()) {
    rules::FinishLoading(state);
    return *position;
  }
  for (auto& [name, shard] : state.shards()) shard.roster->news_floor = shard.LatestNews();
  state.shards().clear();
  return 0;
}

}  // namespace

std::map<std::string, owed::Claims> ClaimsByOutput(const store::OutputCursors& cursors) {
  std::map<std::string, owed::Claims> claims;
  for (const auto& [key, cursor] : cursors) {
    if (key == "kafka") {
      claims[key].AddAllAfter(cursor.position);
    } else if (key != "market") {
      claims[key].Add(cursor);
    }
  }
  return claims;
}

std::optional<Ending> Ending::In(const Record& record, rules::FactReader& facts) {
  if (!EndsAccount(record.type()) || record.origin == Origin::kCopy) return std::nullopt;
  const rules::Fact fact = facts.Read(record);
  return Ending{Cat(fact.shard), fact.Account(), fact.time, record.type() == kAccountErased.name};
}

OldJournal::OldJournal(const std::string& path, const AlertSettings& settings) : state(settings) {
  if (path.empty()) return;
  absl::StatusOr<store::Reader> reader = store::Reader::OpenFile(path);
  if (!reader.ok()) return;
  const absl::StatusOr<store::OutputCursors> cursors = reader->Cursors();
  lost_cursors = !cursors.ok();
  const auto claims = ClaimsByOutput(cursors.value_or(store::OutputCursors()));
  const Position checkpoint = LoadWhatIsSound(*reader, state);
  rules::FactReader facts;
  reader->SalvageRecords([&](const Record& record) {
    if (record.position > checkpoint) state.Apply(facts.Read(record));
    if (std::optional<Ending> ending = Ending::In(record, facts)) {
      Found& found = endings.emplace_back(Found{*std::move(ending)});
      for (const auto& [key, claim] : claims) {
        if (!claim.Has(record.position)) found.had_by.push_back(key);
      }
      // Where there is no output, websites read the journal themselves, and nobody knows how far.
      if (record.is_event() && (claims.empty() || found.had_by.size() < claims.size()))
        found.undelivered.Append(record.route(), record.event);
    }
  });
}

}  // namespace shardwire::intake
