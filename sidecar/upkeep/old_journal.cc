#include "upkeep/old_journal.h"

#include "store/reader.h"
#include "watch/checkpoint.h"

namespace shardwire::upkeep {
namespace {

// Returns the last event that it covers. Of a damaged one only the rosters are kept, since the
// other tables would not fit together.
Position LoadWhatIsSound(store::Reader& reader, watch::State& state) {
  const absl::StatusOr<Position> position = reader.ReadCheckpoint(
      [&state](std::string_view chunk) { return watch::LoadChunk(chunk, state); });
  if (position.ok()) {
    watch::FinishLoading(state);
    return *position;
  }
  for (auto& [name, shard] : state.shards()) shard.roster->news_floor = shard.LatestNews();
  state.shards().clear();
  state.UseRecordedThings();
  return 0;
}

}  // namespace

std::map<std::string, owed::Claims> ClaimsByOutput(const store::OutputCursors& cursors) {
  std::map<std::string, owed::Claims> claims;
  for (const auto& [key, cursor] : cursors) {
    if (key == "kafka") {
      claims[key].AddAllAfter(cursor.position);
    } else if (key.starts_with("webhook.")) {
      claims[key].Add(cursor);
    }
  }
  return claims;
}

std::optional<Ending> Ending::In(const Record& record, watch::FactReader& facts) {
  if (!EndsAccount(record.type()) || record.origin == Origin::kCopy) return std::nullopt;
  const watch::Fact fact = facts.Read(record);
  return Ending{Cat(fact.shard), Cat(fact.acct.view()), fact.time,
                record.type() == kAccountErased.name};
}

OldJournal::OldJournal(const std::string& path, const AlertSettings& settings,
                       std::shared_ptr<const catalog::Things> things)
    : state(settings, std::move(things)) {
  if (path.empty()) return;
  absl::StatusOr<store::Reader> reader = store::Reader::OpenFile(path);
  if (!reader.ok()) return;
  reader->ReadSubscribers(subscribers).IgnoreError();
  const absl::StatusOr<store::OutputCursors> cursors = reader->Cursors();
  lost_cursors = !cursors.ok();
  const auto claims = ClaimsByOutput(cursors.value_or(store::OutputCursors()));
  const Position checkpoint = LoadWhatIsSound(*reader, state);
  watch::FactReader facts;
  reader->SalvageRecords([&](const Record& record) {
    if (record.position > checkpoint) state.Apply(record);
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

}  // namespace shardwire::upkeep
