// /v1/status.
#include <array>

#include "api/call.h"
#include "base/counter_table.h"
#include "base/status.h"
#include "base/version.h"
#include "json/writer.h"

namespace shardwire::api {
namespace {

void WriteShard(const ShardStatus& shard, JsonWriter& json) {
  constexpr std::array<std::string_view, 3> kLinks = {"disconnected", "reliable", "plain"};
  json.BeginObject()
      .Field("name", shard.name)
      .Field("link", kLinks.at(static_cast<std::size_t>(shard.link)))
      .FieldUnlessEmpty("peer", shard.peer)
      .FieldUnlessEmpty("bootId", shard.boot_id)
      .Field("seq", shard.seq)
      .Field("clock", shard.clock)
      .Field("dropped", shard.dropped)
      .FieldUnlessEmpty("wordsProblem", shard.words_problem)
      .Field("late", shard.late)
      .Field("down", shard.down)
      .Field("saving", shard.saving)
      .Field("heldNews", shard.held_news.items)
      .FieldUnlessEmpty("heldBecause", shard.held_news.cause)
      .BeginArray("rejected");
  for (const std::string& kind : shard.rejected) json.Value(kind);
  json.EndArray();
  WriteCounts(shard.things, json);
  if (shard.silent_for) json.Field("silentSec", Seconds(*shard.silent_for));
  json.EndObject();
}

void WriteRefusal(const RefusalStatus& status, JsonWriter& json) {
  const link::Refusal& refusal = status.link.refusal;
  json.BeginObject()
      .FieldUnlessEmpty("shard", refusal.shard)
      .Field("peer", status.link.peer)
      .Field("code", refusal.code)
      .Field("message", ValidUtf8(refusal.message, kKiB))
      .Field("count", status.link.count)
      .Field("ageSec", Seconds(status.age))
      .EndObject();
}

void WriteTally(const outputs::Tally& tally, const outputs::Debts& debts, JsonWriter& json) {
  json.Field("off", tally.off)
      .Field("posted", tally.posted)
      .Field("reached", tally.posted > tally.posted_elsewhere)
      .Field("accountsOwed", debts.accounts)
      .Field("accountsRefused", debts.refused)
      .Field("owedSince", debts.since)
      .FieldUnlessEmpty("lastError", tally.last_error)
      .Field("lastErrorAt", tally.last_error_at)
      .Field("setAside", tally.set_aside)
      .Field("stillAside", debts.still_aside)
      .FieldUnlessEmpty("lastSetAside", tally.last_set_aside)
      .Field("missedAt", tally.missed_at);
}

void WriteOutput(const OutputStatus& output, const SidecarStatus& status, JsonWriter& json) {
  const KafkaSettings& kafka = status.kafka;
  const outputs::Health& health = output.health;
  json.BeginObject()
      .Field("kind", health.kind)
      .FieldUnlessEmpty("name", health.name)
      .Field("up", health.trouble.empty())
      .FieldUnlessEmpty("trouble", ValidUtf8(health.trouble, kKiB))
      .FieldUnlessEmpty("cure", health.cure)
      .Field("backlog", health.backlog)
      .Field("backlogAgeSec", Seconds(output.backlog_age))
      .BeginArray("warnings");
  for (const std::string& warning : health.warnings) json.Value(ValidUtf8(warning, kKiB));
  json.EndArray();
  if (health.tally) WriteTally(*health.tally, health.debts, json);
  if (status.subscriptions.contains(health.kind))
    json.Field("subscribers", status.subscriptions.at(health.kind));
  if (health.kind == "kafka") {
    json.Field("brokers", ValidUtf8(kafka.brokers, kKiB))
        .Field("delivery", kafka.exactly_once ? "exactly-once" : "at-least-once");
  }
  json.EndObject();
}

// `kafka` and `webhooks` are parts of `outputs`.
void WriteOutputs(const SidecarStatus& status, JsonWriter& json) {
  json.BeginArray("outputs");
  for (const OutputStatus& output : status.outputs) WriteOutput(output, status, json);
  json.EndArray().BeginArray("webhooks");
  for (const OutputStatus& output : status.outputs) {
    if (output.health.kind == "webhook") WriteOutput(output, status, json);
  }
  json.EndArray();
  for (const OutputStatus& output : status.outputs) {
    if (output.health.kind == "kafka") WriteOutput(output, status, json.OwnKey("kafka"));
  }
}

}  // namespace

Answer StatusReport(const Call& call) {
  SW_ASSIGN(const SidecarStatus status, call.backend.ReadStatus());
  const std::vector<std::string> reasons = call.backend.ReasonsNotReady();
  http::Response response;
  JsonWriter json(response.body);
  json.BeginObject().Field("version", Version()).Field("startedAt", status.started_at);
  json.Field("ready", reasons.empty()).BeginArray("reasons");
  for (const std::string& reason : reasons) json.Value(ValidUtf8(reason, kKiB));
  json.EndArray().BeginArray("refusedLinks");
  for (const RefusalStatus& refusal : status.refusals) WriteRefusal(refusal, json);
  json.EndArray().BeginArray("shards");
  for (const ShardStatus& shard : status.shards) WriteShard(shard, json);
  json.EndArray().BeginObject("thingTopics");
  for (const auto& [thing, topic] : status.thing_topics) json.Key(thing.view()).Value(topic);
  json.EndObject();
  WriteProbe(status.probe, json.OwnKey("probe"));
  WriteOutputs(status, json);
  json.BeginObject("subscriptions");
  for (const auto& [channel, count] : status.subscriptions) json.Field(channel, count);
  json.EndObject()
      .BeginObject("journal")
      .Field("events", status.journal_events)
      .Field("bytes", status.journal_bytes)
      .Field("maxBytes", status.journal_max_bytes)
      .FieldUnlessEmpty("pausedFor", ValidUtf8(status.paused_for, kKiB))
      .FieldUnlessEmpty("loss", status.loss)
      .Field("erasureUnfinished", status.erasure_unfinished)
      .EndObject();
  json.BeginObject("disk")
      .Field("freeBytes", status.disk_free_bytes)
      .Field("bytes", status.disk_bytes)
      .EndObject();
  json.BeginObject("counters");
  for (const CounterInfo& info : kCounterTable) json.Field(info.json_name, CountOf(info.counter));
  json.EndObject().EndObject();
  response.body += '\n';
  return response;
}

}  // namespace shardwire::api
