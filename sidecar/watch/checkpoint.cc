#include "watch/checkpoint.h"

#include "watch/format_2.h"

namespace shardwire::watch {
namespace {

// Each value starts with its shard's name. The tags between are those of a shard's tables.
constexpr tagged::Tag kShardTag = 250;
constexpr tagged::Tag kHoldingsTag = 251;  // These two have <shard> <thing> as the name.
constexpr tagged::Tag kEntityTag = 252;
constexpr tagged::Tag kRosterTag = 253;
constexpr tagged::Tag kOwnerTag = 254;
constexpr tagged::Tag kRecordsTag = 255;

template <typename Value>
struct Owned {
  const std::string& name;
  const Value& value;

  static void Members(auto& self, auto& archive) { archive(1, self.name)(2, self.value); }
};

void ForEachTable(State& state, auto visit) {
  for (auto& entry : state.shards()) {
    for (auto& [thing, holdings] : entry.second.holdings)
      visit(kEntityTag, Cat(entry.first, " ", thing.view()), holdings.table);
    entry.second.ForEachTable(
        [&](tagged::Tag tag, auto& table) { visit(tag, entry.first, table); });
  }
  for (auto& [name, roster] : state.rosters()) visit(kOwnerTag, name, roster.owners);
}

}  // namespace

CheckpointWriter::CheckpointWriter(State& state) : state_(state) {
  tagged::Writer out(chunk_);
  out(kRecordsTag, state.records());
  for (const auto& [name, shard] : state_.shards()) {
    out(kShardTag, Owned<ShardState>{name, shard});
    for (const auto& [thing, holdings] : shard.holdings)
      out(kHoldingsTag, Owned<Holdings>{Cat(name, " ", thing.view()), holdings});
  }
  for (const auto& [name, roster] : state_.rosters()) out(kRosterTag, Owned<Roster>{name, roster});
  ForEachTable(state_, [this](tagged::Tag tag, const std::string& name, auto& table) {
    table.BeginSave(chunk_, tag, name);
  });
}

std::string CheckpointWriter::NextChunk(std::size_t bytes) {
  done_ = true;
  ForEachTable(state_, [&](tagged::Tag, const std::string&, auto& table) {
    done_ = table.SaveUntil(bytes) && done_;
  });
  return std::exchange(chunk_, {});
}

absl::Status LoadChunk(std::string_view chunk, State& state) {
  bool sound = true;
  tagged::Reader entries(chunk, sound);
  while (const std::optional<tagged::Tag> wanted = entries.TakeTag()) {
    tagged::Reader in = entries.TakeValue();
    if (wanted == kRecordsTag) {
      Records::Members(state.records(), in);
      continue;
    }
    std::string name;
    in(1, name);
    if (wanted == kRosterTag) in(2, state.rosters()[name]);
    if (wanted == kOwnerTag) state.rosters()[name].owners.LoadEntry(in);
    if (wanted >= kRosterTag) continue;
    const std::size_t space = name.find(' ');
    ShardState& shard = state.Shard(std::string_view(name).substr(0, space));
    if (wanted == kShardTag) in(2, shard);
    if (wanted == kHoldingsTag) in(2, shard.holdings[Symbol(name.substr(space + 1))]);
    if (wanted == kEntityTag) shard.holdings[Symbol(name.substr(space + 1))].table.LoadEntry(in);
    if (wanted <= format_2::kLastTag) format_2::LoadEntry(*wanted, in, state, shard);
    shard.ForEachTable([&](tagged::Tag tag, auto& table) {
      if (tag == wanted) table.LoadEntry(in);
    });
  }
  return sound ? absl::OkStatus() : absl::DataLossError("the checkpoint cannot be read");
}

void FinishLoading(State& state) {
  state.UseRecordedThings();
  std::vector<Position> positions = {state.records().things_at};
  const auto hold = [&positions](const auto&, const auto& value) {
    positions.push_back(value.position);
  };
  for (const auto& [name, shard] : state.shards()) {
    shard.notices.ForEach(hold);
    shard.alerts.ForEach(hold);
    for (const auto& [thing, holdings] : shard.holdings) holdings.table.ForEach(hold);
  }
  std::ranges::sort(positions);
  for (const Position position : positions) {
    Position none = 0;
    state.held().Move(none, position);
  }
}

}  // namespace shardwire::watch
