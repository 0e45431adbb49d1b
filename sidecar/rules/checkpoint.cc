#include "rules/checkpoint.h"

#include "rules/notice_fold.h"

namespace shardwire::rules {
namespace {

// All of a shard but its tables, whose entries have the tags from 1.
constexpr tagged::Tag kShardTag = 0;
constexpr tagged::Tag kRosterTag = 253;
constexpr tagged::Tag kOwnerTag = 254;
constexpr tagged::Tag kRecordsTag = 255;

template <typename Value>
struct OfShard {
  const std::string& name;
  const Value& value;

  static void Members(auto& self, auto& archive) { archive(1, self.name)(2, self.value); }
};

}  // namespace

CheckpointWriter::CheckpointWriter(State& state) : state_(state) {
  tagged::Writer{chunk_}(kRecordsTag, state.records());
  for (auto& entry : state_.shards()) {
    ShardState& shard = entry.second;
    tagged::Writer{chunk_}(kShardTag, OfShard<ShardState>{shard.name, shard});
    shard.ForEachTable(
        [&](tagged::Tag tag, auto& table) { table.BeginSave(chunk_, tag, shard.name); });
  }
  for (auto& [name, roster] : state_.rosters()) {
    tagged::Writer{chunk_}(kRosterTag, OfShard<Roster>{name, roster});
    roster.owners.BeginSave(chunk_, kOwnerTag, name);
  }
}

std::string CheckpointWriter::NextChunk(std::size_t bytes) {
  done_ = true;
  for (auto& entry : state_.shards()) {
    entry.second.ForEachTable(
        [&](tagged::Tag, auto& table) { done_ = table.SaveUntil(bytes) && done_; });
  }
  for (auto& [name, roster] : state_.rosters()) done_ = roster.owners.SaveUntil(bytes) && done_;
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
    ShardState& shard = state.Shard(name);
    if (wanted == kShardTag) in(2, shard);
    shard.ForEachTable([&](tagged::Tag tag, auto& table) {
      if (tag == wanted) table.LoadEntry(in);
    });
  }
  return sound ? absl::OkStatus() : absl::DataLossError("the checkpoint cannot be read");
}

void FinishLoading(State& state) {
  const auto hold = [&state](Position position) {
    Position none = 0;
    state.held().Move(none, position);
    return true;
  };
  for (auto& [name, shard] : state.shards()) {
    Roster& roster = *shard.roster;
    const Instant clock = shard.clock;
    NoticeFold(state, shard).AdoptStandingAlerts();
    shard.notices.notices.ForEachFrom(
        {}, [&](const auto&, const Notice& notice) { return hold(notice.position); });
    shard.kept.ForEachFrom({}, [&](const auto&, Position position) { return hold(position); });
    if (shard.down) hold(shard.down->position);
    shard.login_alerts.ForEachFrom(
        {}, [&](const auto&, const Alert& alert) { return hold(alert.position); });
    for (const Of of : kBothOf) {
      shard.holdings(of).table.ForEachFrom({}, [&](Serial, const Property& property) {
        // A checkpoint of release 0.2.0 has no roster.
        if (roster.owners.Find(property.acct) == nullptr)
          roster.See(property.acct, std::nullopt, clock);
        for (Alert* alert : property.alerts()) {
          if (alert == nullptr) continue;
          hold(alert->position);
          if (alert->shown && property.shown && *alert->shown == *property.shown)
            alert->shown = property.shown;
        }
        return hold(property.position);
      });
    }
  }
}

}  // namespace shardwire::rules
