#include "outputs/kafka/options.h"

#include "base/status.h"
#include "config/secret_value.h"
#include "event/own_kinds.h"

namespace shardwire::kafka {

absl::StatusOr<Options> OptionsFrom(const config::Settings::Kafka& settings,
                                    const config::Overlay& overlay, Epoch journal_id) {
  Options options{.journal_id = journal_id,
                  .brokers = settings.brokers,
                  .topic_prefix = settings.topic_prefix,
                  .create_topics = settings.create_topics,
                  .partitions = settings.partitions,
                  .replicas = settings.replicas,
                  .properties = settings.properties};
  for (const auto& [name, spec] : overlay.topics) {
    options.topics.push_back({name, spec.compacted, name != kNoticesTopic && name != "boats"});
  }
  for (auto& [name, value] : options.properties) {
    const auto resolved = config::ResolveSecret(value);
    SW_TRY(Within(Cat("kafka.properties.", name), resolved.status()));
    value = *resolved;
  }
  if (options.properties.contains("partitioner"))
    options.partitioner = options.properties.at("partitioner");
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

}  // namespace shardwire::kafka
