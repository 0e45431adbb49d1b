#include "outputs/kafka/conf.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/status.h"

namespace shardwire::kafka {
namespace {

using Properties = std::map<std::string, std::string>;

absl::Status Set(rd_kafka_conf_t* conf, const std::string& name, const std::string& value) {
  std::array<char, 512> why{};
  if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), why.data(), why.size()) ==
      RD_KAFKA_CONF_OK) {
    return absl::OkStatus();
  }
  return Invalid("kafka.properties.", name, ": ", why.data());
}

std::string Property(const Options& options, const char* name) {
  const auto found = options.properties.find(name);
  return found == options.properties.end() ? "" : absl::AsciiStrToLower(found->second);
}

absl::StatusOr<Conf> Layered(std::initializer_list<Properties> layers) {
  Conf conf(rd_kafka_conf_new());
  for (const Properties& layer : layers) {
    for (const auto& [name, value] : layer) SW_TRY(Set(conf.get(), name, value));
  }
  return conf;
}

}  // namespace

bool IsIdempotent(const Options& options) {
  bool idempotent = true;
  return !absl::SimpleAtob(Property(options, "enable.idempotence"), &idempotent) || idempotent;
}

std::vector<std::string> Cautions(const Options& options) {
  constexpr int kScramMended = 0x020601FF;
  std::vector<std::string> cautions;
  const std::string mechanism =
      Property(options, "sasl.mechanism") + Property(options, "sasl.mechanisms");
  if (mechanism.starts_with("scram") && rd_kafka_version() < kScramMended) {
    cautions.push_back(Cat("librdkafka ", rd_kafka_version_str(),
                           " cannot log in to Kafka 4 with SCRAM; ",
                           "use librdkafka 2.6.1 or later, or PLAIN over TLS"));
  }
  if (!IsIdempotent(options))
    cautions.emplace_back("with idempotence off, events may be reordered or lost");
  return cautions;
}

absl::StatusOr<Client> MakeClient(rd_kafka_type_t type, Conf conf) {
  std::array<char, 512> why{};
  Client client(rd_kafka_new(type, conf.get(), why.data(), why.size()));
  if (!client) return Invalid("kafka.properties: ", why.data());
  static_cast<void>(conf.release());  // The client owns it now.
  return client;
}

absl::StatusOr<Conf> ConsumerConf(const Options& options) {
  SW_ASSIGN(Conf conf,
            Layered({{{"bootstrap.servers", options.brokers}, {"client.id", "shardwire"}},
                     options.properties,
                     options.transactional_id.empty()
                         ? Properties()
                         : Properties{{"group.id", options.transactional_id}},
                     {{"enable.auto.commit", "false"},
                      {"enable.partition.eof", "true"},
                      {"allow.auto.create.topics", "false"},
                      {"fetch.wait.max.ms", "50"},
                      {"isolation.level", "read_committed"},
                      {"log_level", "0"}}}));
  rd_kafka_conf_set_log_cb(conf.get(), nullptr);
  return conf;
}

absl::StatusOr<Conf> ProducerConf(const Options& options, const Lessons& lessons) {
  Properties ours = {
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
      {"allow.auto.create.topics", lessons.broker_creates_topics ? "true" : "false"},
  };
  // The cursor moves on reports of success, so these cannot be turned off.
  Properties fixed = {{"delivery.report.only.error", "false"}};
  fixed["isolation.level"] = "read_uncommitted";  // Else an open transaction hides a topic's end.
  if (lessons.batch_bytes) fixed["batch.size"] = Cat(*lessons.batch_bytes);
  if (!options.transactional_id.empty()) {
    ours["transactional.id"] = options.transactional_id;
    // The broker answers "not yet" to a transaction that follows the last one closely.
    ours["retry.backoff.ms"] = "20";
  } else if (IsIdempotent(options)) {
    // Else the events behind a refused batch would overtake it.
    ours["enable.gapless.guarantee"] = "true";
  }
  return Layered({ours, options.properties, fixed});
}

}  // namespace shardwire::kafka
