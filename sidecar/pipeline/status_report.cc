#include "pipeline/status_report.h"

#include <filesystem>

#include "base/status.h"

namespace shardwire::pipeline {
namespace {

std::vector<ShardStatus> Shards(const rules::State& state, const link::Sessions& sessions,
                                Millis uptime) {
  std::vector<ShardStatus> shards;
  for (const auto& [name, known] : state.shards()) {
    ShardStatus& shard = shards.emplace_back(
        ShardStatus{.name = name,
                    .boot_id = known.boot_id,
                    .clock = known.clock_set ? std::optional(known.clock) : std::nullopt,
                    .dropped = known.dropped,
                    .houses = known.houses.table.size(),
                    .vendors = known.vendors.table.size(),
                    .down = known.down.has_value()});
    if (const link::Session* session = sessions.Speaker(name)) {
      shard.link = session->reliable() ? ShardStatus::Link::kReliable : ShardStatus::Link::kPlain;
      shard.peer = session->peer.name;
      if (session->reliable()) shard.seq = session->seq;
    }
  }
  for (const link::Sessions::Silence& silence : sessions.Silences(uptime)) {
    const auto shard = std::find_if(shards.begin(), shards.end(), [&](const ShardStatus& one) {
      return one.name == silence.shard;
    });
    if (shard != shards.end())
      shard->silent_for = std::min(shard->silent_for.value_or(silence.length), silence.length);
  }
  return shards;
}

KafkaStatus Kafka(Core& core, Instant now) {
  const config::Settings::Kafka& settings = core.settings.kafka;
  const Position delivered = core.delivery->delivered();
  const auto oldest = core.reader.StoredAt(delivered + 1).value_or(std::nullopt);
  return {.brokers = settings.brokers,
          .exactly_once = settings.delivery == config::Settings::Kafka::Delivery::kExactlyOnce,
          .trouble = core.delivery->trouble(),
          .backlog = core.journal->last().position - delivered,
          .backlog_age = std::max(Millis(0), now - oldest.value_or(now))};
}

}  // namespace

absl::StatusOr<SidecarStatus> GatherStatus(Core& core, IntakeLoop& loop, ClockReading now) {
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(core.settings.data_dir, error);
  if (error) return Failure("cannot look at the data folder: ", error.message());
  return SidecarStatus{.paused_for = loop.pause_reason().Get(),
                       .shards = Shards(core.state, loop.sessions(), now.uptime),
                       .kafka = core.delivery ? std::optional(Kafka(core, now.wall)) : std::nullopt,
                       .journal_events = core.journal->last().position - core.journal->trimmed(),
                       .journal_bytes = core.journal->bytes(),
                       .journal_max_bytes = core.settings.journal.max_size,
                       .disk_free_bytes = disk.available,
                       .disk_bytes = disk.capacity,
                       .probe = loop.prober().status()};
}

}  // namespace shardwire::pipeline
