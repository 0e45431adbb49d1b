#include "pipeline/core.h"

#include "base/secret.h"
#include "base/status.h"
#include "config/secret_value.h"
#include "pipeline/prober.h"

namespace shardwire::pipeline {
namespace {

absl::StatusOr<std::unique_ptr<Delivery>> StartDelivery(const config::Settings& settings,
                                                        const Catalog& catalog,
                                                        const store::Journal& journal) {
  if (settings.kafka.brokers.empty()) {
    if (journal.delivered() > 0) {
      log::Warning(
          "this folder has fed Kafka, but no broker is set: retention will not wait for it");
    }
    return nullptr;
  }
  SW_ASSIGN(store::Reader reader, store::Reader::Open(settings.data_dir));
  SW_ASSIGN(kafka::Options options, KafkaOptions(settings.kafka, catalog, journal.id()));
  return Delivery::Start(std::move(options), std::move(reader),
                         std::max(journal.delivered(), journal.trimmed()), journal.last());
}

}  // namespace

absl::StatusOr<kafka::Options> KafkaOptions(const config::Settings::Kafka& settings,
                                            const Catalog& catalog, Epoch journal_id) {
  kafka::Options options{.brokers = settings.brokers,
                         .topic_prefix = settings.topic_prefix,
                         .create_topics = settings.create_topics,
                         .partitions = settings.partitions,
                         .replicas = settings.replicas,
                         .properties = settings.properties};
  for (const auto& [name, spec] : catalog.overlay().topics) {
    options.topics.push_back({name, spec.compacted});
  }
  for (auto& [name, value] : options.properties) {
    const auto resolved = config::ResolveSecret(value);
    SW_TRY(Within(Cat("kafka.properties.", name), resolved.status()));
    value = *resolved;
  }
  const auto given_id = options.properties.extract("transactional.id");
  if (settings.delivery == config::Settings::Kafka::Delivery::kExactlyOnce) {
    // One for each journal, so that sidecars can share topics without fencing one another.
    options.transactional_id =
        given_id ? given_id.mapped()
                 : Cat(settings.topic_prefix, ".", absl::Hex(journal_id, absl::kZeroPad16));
  } else if (given_id) {
    return Invalid("kafka.properties.transactional.id needs kafka.delivery = \"exactly-once\"");
  }
  return options;
}

absl::StatusOr<std::unique_ptr<Core>> Core::Open(const config::Settings& settings) {
  SW_ASSIGN(Catalog catalog, Catalog::Load(settings.overlay));
  SW_ASSIGN(std::string probe_password, ProbePassword(settings));
  SW_ASSIGN(auto journal, store::Journal::Open(settings.data_dir, RandomNumber()));
  SW_ASSIGN(store::Reader reader, store::Reader::Open(settings.data_dir));
  std::unique_ptr<Core> core(new Core{settings, std::move(catalog), std::move(journal),
                                      std::move(reader), rules::State(settings.alerts)});
  core->probe_password = std::move(probe_password);
  SW_ASSIGN(core->marks, core->journal->ReadMarks());
  SW_ASSIGN(core->restored, RestoreState(core->reader, core->state));
  SW_ASSIGN(core->delivery, StartDelivery(settings, core->catalog, *core->journal));
  return core;
}

}  // namespace shardwire::pipeline
