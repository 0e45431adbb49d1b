// /metrics, in Prometheus's text format. It needs no token, so it names shards and nothing in them.
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "api/call.h"
#include "base/counter_table.h"
#include "base/status.h"
#include "base/version.h"

namespace shardwire::api {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;

class Families {
 public:
  template <typename Number>
  void Gauge(std::string_view name, std::string_view help, Number value, Labels labels = {}) {
    Add(Cat(name), help, prometheus::MetricType::Gauge, std::move(labels)).gauge.value =
        static_cast<double>(value);
  }
  void Total(std::string_view name, std::string_view help, std::uint64_t value,
             Labels labels = {}) {
    Add(Cat(name, "_total"), help, prometheus::MetricType::Counter, std::move(labels))
        .counter.value = static_cast<double>(value);
  }
  std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  prometheus::ClientMetric& Add(std::string name, std::string_view help,
                                prometheus::MetricType type, Labels labels) {
    name.insert(0, "shardwire_");
    auto family = std::find_if(families_.begin(), families_.end(),
                               [&](const auto& one) { return one.name == name; });
    if (family == families_.end()) family = families_.insert(family, {name, Cat(help), type, {}});
    prometheus::ClientMetric& metric = family->metric.emplace_back();
    metric.label = std::move(labels);
    return metric;
  }

  std::vector<prometheus::MetricFamily> families_;
};

void AddShard(const ShardStatus& shard, Families& out) {
  const Labels labels = {{"shard", shard.name}};
  out.Gauge("shard_connected", "Whether the shard's link is open.",
            shard.link != ShardStatus::Link::kDisconnected, labels);
  out.Gauge("shard_down", "Whether a shard-down alert stands.", shard.down, labels);
  if (shard.silent_for) {
    out.Gauge("shard_silent_seconds",
              "Time that the sidecar has listened without hearing the shard.",
              Seconds(*shard.silent_for), labels);
  }
  out.Gauge("shard_dropped_frames", "Frames that the emitter has dropped in this boot.",
            shard.dropped, labels);
  for (const auto& [thing, count] : shard.things) {
    const std::string name(thing.view());
    out.Gauge("things", "How many of each thing are in the state.", count,
              {labels[0], {"thing", name}});
    if (name == "houses" || name == "vendors")
      out.Gauge(name, Cat("The ", name, " in the state."), count, labels);
  }
  out.Gauge("news_held", "Items whose news waits until the shard sends them again.",
            shard.held_news.items, labels);
}

// Each name starts with the output's kind, as in `kafka_up` and `webhook_up`.
void AddOutput(const OutputStatus& output, Families& out) {
  const outputs::Health& health = output.health;
  const Labels labels = health.name.empty() ? Labels() : Labels{{health.kind, health.name}};
  const auto gauge = [&](std::string_view name, std::string_view help, auto value) {
    out.Gauge(Cat(health.kind, "_", name), help, value, labels);
  };
  const auto unix_time = [](std::optional<Instant> at) {
    return Seconds(at.value_or(Instant()).time_since_epoch());
  };
  gauge("up", "Whether delivery is working.", health.trouble.empty());
  gauge("backlog_events", "Events that it has yet to deliver.", health.backlog);
  gauge("backlog_age_seconds", "Age of the oldest of those.", Seconds(output.backlog_age));
  if (!health.tally) return;
  const outputs::Tally& tally = *health.tally;
  gauge("off", "Whether its receiver has turned it off.", tally.off);
  gauge("accounts_owed", "Accounts that are owed something.", health.debts.accounts);
  gauge("accounts_refused", "Those whose event the receiver has refused.", health.debts.refused);
  gauge("owed_since_time_seconds", "Since when the first of them is owed, in Unix time; else 0.",
        unix_time(health.debts.since));
  gauge("last_error_time_seconds", "When a post last failed, in Unix time; else 0.",
        unix_time(tally.last_error_at));
  out.Total(Cat(health.kind, "_posted"), "Events that its receiver has accepted.", tally.posted,
            labels);
  out.Total(Cat(health.kind, "_set_aside"), "Events that it has set aside.", tally.set_aside,
            labels);
}

}  // namespace

Answer Metrics(const Call& call) {
  SW_ASSIGN(const SidecarStatus status, call.backend.ReadStatus());
  Families out;
  out.Gauge("build_info", "The version, as a label.", 1, {{"version", Cat(Version())}});
  out.Gauge("start_time_seconds", "When this run began, in Unix time.",
            Seconds(status.started_at.time_since_epoch()));
  out.Gauge("ready", "Whether /readyz is 200.", call.backend.ReasonsNotReady().empty());
  out.Gauge("intake_paused", "Whether the store is full or failing.", !status.paused_for.empty());
  out.Gauge("journal_events", "Events in the journal.", status.journal_events);
  out.Gauge("journal_bytes", "Size of the journal's events, before compression.",
            status.journal_bytes);
  out.Gauge("journal_max_bytes", "The journal.max_size setting.", status.journal_max_bytes);
  out.Gauge("disk_free_bytes", "Room on the data folder's disk.", status.disk_free_bytes);
  for (const std::string_view state : control::ProbeStatus::kNames) {
    out.Gauge("probe_state", "1 for the login probe's state.", state == NameOf(status.probe.state),
              {{"state", Cat(state)}});
  }
  for (const OutputStatus& output : status.outputs) AddOutput(output, out);
  for (const auto& [channel, count] : status.subscriptions)
    out.Gauge("subscriptions", "Accounts that are warned this way.", count, {{"way", channel}});
  for (const ShardStatus& shard : status.shards) AddShard(shard, out);
  for (const CounterInfo& info : kCounterTable)
    out.Total(info.metric, info.help, CountOf(info.counter));
  return http::Response{.content_type = "text/plain; version=0.0.4; charset=utf-8",
                        .body = out.Text()};
}

}  // namespace shardwire::api
