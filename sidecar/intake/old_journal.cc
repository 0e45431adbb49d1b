#include "intake/old_journal.h"

#include "outputs/owed/claims.h"
#include "rules/checkpoint.h"
#include "store/reader.h"

namespace shardwire::intake {
namespace {

// Where there is no output, websites read the journal themselves, and nobody knows how far.
owed::Claims ClaimsOf(store::OutputCursors cursors) {
  owed::Claims claims;
  cursors.erase("market");
  if (cursors.empty()) claims.AddAllAfter(0);
  for (const auto& [key, cursor] : cursors) {
    if (key == "kafka") {
      claims.AddAllAfter(cursor.position);
    } else {
      claims.Add(cursor);
    }
  }
  return claims;
}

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

std::optional<Ending> Ending::In(const Record& record, rules::FactReader& facts) {
  if (!EndsAccount(record.type()) || record.origin == Origin::kCopy) return std::nullopt;
  const rules::Fact fact = facts.Read(record);
  return Ending{Cat(fact.shard), fact.Account(), fact.time, record.type() == kAccountErased.name};
}

OldJournal::OldJournal(const std::string& path, const AlertSettings& settings) : state(settings) {
  absl::StatusOr<store::Reader> reader = store::Reader::OpenFile(path);
  if (!reader.ok()) return;
  const absl::StatusOr<store::OutputCursors> cursors = reader->Cursors();
  lost_cursors = !cursors.ok();
  const owed::Claims claims = ClaimsOf(cursors.value_or(store::OutputCursors()));
  const Position checkpoint = LoadWhatIsSound(*reader, state);
  rules::FactReader facts;
  reader->SalvageRecords([&](const Record& record) {
    if (record.position > checkpoint) state.Apply(facts.Read(record));
    if (std::optional<Ending> ending = Ending::In(record, facts)) {
      Found& found = endings.emplace_back(Found{*std::move(ending)});
      if (record.is_event() && claims.Has(record.position))
        found.undelivered.Append(record.route(), record.event);
    }
  });
}

}  // namespace shardwire::intake
