#include "api/status_report.h"

#include <filesystem>

#include "base/status.h"
#include "upkeep/examine.h"
#include "watch/queries.h"

namespace shardwire::api {
namespace {

std::vector<RefusalStatus> Refusals(const link::Sessions& sessions, Millis uptime) {
  std::vector<RefusalStatus> refusals;
  for (const link::RefusedLink& one : sessions.refused())
    refusals.push_back({one, uptime - one.uptime});
  return refusals;
}

std::vector<ShardStatus> Shards(const watch::State& state, const link::Sessions& sessions,
                                Millis uptime, bool is_reading) {
  std::vector<ShardStatus> shards;
  for (const auto& [name, known] : state.shards()) {
    ShardStatus& shard = shards.emplace_back(
        ShardStatus{.name = name,
                    .boot_id = known.boot_id,
                    .clock = known.clock_set ? std::optional(known.clock) : std::nullopt,
                    .dropped = known.dropped,
                    .words_problem = known.words_problem,
                    .down = known.down});
    for (const catalog::Thing& thing : state.things().all) {
      const auto holdings = known.holdings.find(thing.name);
      shard.things[thing.name] = holdings == known.holdings.end()
                                     ? 0
                                     : static_cast<std::int64_t>(holdings->second.table.size());
    }
    for (const watch::RejectionCause& cause : known.rejection_causes) {
      if (known.Stands(cause, state.things()))
        shard.rejected.emplace(cause.kind().empty() ? "unreadable" : cause.kind());
    }
    if (const link::Session* session = sessions.Speaker(name)) {
      shard.link = session->reliable() ? ShardStatus::Link::kReliable : ShardStatus::Link::kPlain;
      shard.peer = session->peer.name;
      shard.saving = known.saving;
      if (session->reliable()) shard.seq = session->seq;
    }
  }
  if (!is_reading) return shards;  // The silence is then our own.
  for (const link::Sessions::Silence& silence : sessions.Silences(uptime)) {
    const auto shard = std::find_if(shards.begin(), shards.end(), [&](const ShardStatus& one) {
      return one.name == silence.shard;
    });
    if (shard == shards.end()) continue;
    shard->silent_for = std::min(shard->silent_for.value_or(silence.length), silence.length);
    const Millis heartbeat =
        state.shards().at(shard->name).heartbeat.value_or(state.settings().shard_down.heartbeat);
    // A plain link promises no heartbeats.
    shard->late = shard->link != ShardStatus::Link::kPlain && !shard->saving &&
                  *shard->silent_for >= 2 * heartbeat;
  }
  return shards;
}

Millis AgeOfEventAfter(Position position, const Parts& parts, store::Reader& reader) {
  const Instant now = parts.loop.recorder().JournalTime(Uptime());
  const auto stored_at = reader.StoredAt(position + 1).value_or(std::nullopt);
  return std::max(Millis(0), now - stored_at.value_or(now));
}

}  // namespace

SidecarStatus GatherStatus(const Parts& parts, Millis uptime) {
  const store::Journal& journal = *parts.folder.journal;
  std::vector<std::pair<Symbol, std::string>> thing_topics;
  for (const catalog::Thing& thing : parts.folder.state.things().all)
    thing_topics.emplace_back(thing.name, thing.topic);
  return {.paused_for = parts.loop.pause_reason(),
          .loss = upkeep::DescribeLoss(parts.folder.state.records(), Now()),
          .erasure_unfinished = parts.folder.state.records().erasing && parts.loop.cleaner().idle(),
          .refusals = Refusals(parts.loop.sessions(), uptime),
          .shards = Shards(parts.folder.state, parts.loop.sessions(), uptime,
                           parts.loop.pause_reason().empty()),
          .thing_topics = std::move(thing_topics),
          .journal_events = journal.last().position - journal.trimmed(),
          .journal_bytes = journal.bytes(),
          .journal_max_bytes = parts.settings.journal.max_size,
          .probe = parts.prober.status()};
}

absl::Status AddSlowStatus(const Parts& parts, store::Reader& reader, SidecarStatus& status) {
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(parts.settings.data_dir, error);
  if (error) return Failure("cannot look at the data folder: ", error.message());
  status.disk_free_bytes = disk.available;
  status.disk_bytes = disk.capacity;

  for (ShardStatus& shard : status.shards)
    shard.held_news = watch::CountHeldNews(parts.folder.state, shard.name);
  for (outputs::Follower& follower : parts.outputs.followers()) {
    OutputStatus& one = status.outputs.emplace_back(OutputStatus{follower.health()});
    if (one.health.backlog_since) {
      one.backlog_age = std::max(Millis(0), Now() - *one.health.backlog_since);
    } else if (one.health.backlog > 0) {
      one.backlog_age = AgeOfEventAfter(one.health.settled, parts, reader);
    }
  }
  for (const notify::Channel channel : notify::kChannels)
    status.subscriptions[NameOf(channel)] = parts.folder.book.CountOf(channel);
  const config::Settings::Kafka& kafka = parts.settings.kafka;
  status.kafka = {kafka.brokers, kafka.delivery == config::Settings::Kafka::Delivery::kExactlyOnce};
  return absl::OkStatus();
}

}  // namespace shardwire::api
