#include "rules/checkpoint.h"

namespace shardwire::rules {
namespace {

// Part 0 of a shard is all but its tables, which are numbered from 1.
using Part = std::uint8_t;

std::string Label(const ShardState& shard, Part part) {
  std::string label;
  Packer{label}(shard.name, part);
  return label;
}

}  // namespace

CheckpointWriter::CheckpointWriter(State& state) : state_(state) {
  for (auto& entry : state_.shards()) {
    ShardState& shard = entry.second;
    Part part = 0;
    Packer(chunk_.append(Label(shard, part)))(shard);
    shard.ForEachTable([&](auto& table) { table.BeginSave(chunk_, Label(shard, ++part)); });
  }
}

std::string CheckpointWriter::NextChunk(std::size_t bytes) {
  done_ = true;
  for (auto& entry : state_.shards()) {
    entry.second.ForEachTable([&](auto& table) { done_ = table.SaveUntil(bytes) && done_; });
  }
  return std::exchange(chunk_, {});
}

absl::Status LoadChunk(std::string_view chunk, State& state) {
  Unpacker in(chunk);
  bool known = true;
  while (known && !in.done()) {
    std::string name;
    Part wanted = 0;
    in(name, wanted);
    ShardState& shard = state.Shard(name);
    if (wanted == 0) in(shard);
    Part part = 0;
    shard.ForEachTable([&](auto& table) {
      if (++part == wanted) table.LoadEntry(in);
    });
    known = wanted <= part;
  }
  return known && in.ok() ? absl::OkStatus() : absl::DataLossError("the checkpoint cannot be read");
}

void FinishLoading(State& state) {
  const auto hold = [&state](Position position) {
    Position none = 0;
    state.held().Move(none, position);
    return true;
  };
  for (const auto& [name, shard] : state.shards()) {
    if (shard.down) hold(shard.down->position);
    shard.login_alerts.ForEachFrom(
        {}, [&](const auto&, const Alert& alert) { return hold(alert.position); });
    for (const Of of : kBothOf) {
      shard.holdings(of).table.ForEachFrom({}, [&](Serial, const Property& property) {
        return hold(property.position) && hold(property.alert ? property.alert->position : 0);
      });
    }
  }
}

}  // namespace shardwire::rules
