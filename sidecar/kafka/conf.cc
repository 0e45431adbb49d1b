#include "kafka/conf.h"

#include <array>

#include "base/status.h"

namespace shardwire::kafka {
namespace {

absl::Status Set(rd_kafka_conf_t* conf, const std::string& name, const std::string& value) {
  std::array<char, 512> why{};
  if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), why.data(), why.size()) ==
      RD_KAFKA_CONF_OK) {
    return absl::OkStatus();
  }
  return Invalid("kafka.properties.", name, ": ", why.data());
}

}  // namespace

absl::StatusOr<Conf> ProducerConf(const Options& options, bool broker_creates_topics) {
  const std::map<std::string, std::string> ours = {
      {"bootstrap.servers", options.brokers},
      {"client.id", "shardwire"},
      {"enable.idempotence", "true"},
      {"acks", "all"},
      // As the Java client places keys.
      {"partitioner", "murmur2_random"},
      // An outage of any length is waited out.
      {"message.timeout.ms", "0"},
      // The journal's commits have batched the events already.
      {"linger.ms", "1"},
      {"socket.nagle.disable", "true"},
      {"socket.keepalive.enable", "true"},
      {"reconnect.backoff.max.ms", "2000"},
      {"topic.metadata.propagation.max.ms", "5000"},
      {"log.connection.close", "false"},
      // A topic that the broker makes on first use would not be compacted.
      {"allow.auto.create.topics", broker_creates_topics ? "true" : "false"},
  };
  Conf conf(rd_kafka_conf_new());
  for (const auto& [name, value] : ours) SW_TRY(Set(conf.get(), name, value));
  for (const auto& [name, value] : options.properties) SW_TRY(Set(conf.get(), name, value));
  // The cursor moves on reports of success, so these cannot be turned off.
  SW_TRY(Set(conf.get(), "delivery.report.only.error", "false"));
  return conf;
}

}  // namespace shardwire::kafka
