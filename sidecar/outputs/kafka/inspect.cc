#include "outputs/kafka/inspect.h"

#include <span>

#include "base/status.h"
#include "outputs/kafka/conf.h"
#include "outputs/kafka/survey.h"
#include "outputs/kafka/topics.h"

namespace shardwire::kafka {
namespace {

constexpr int kInspectionMs = 4000;

std::optional<bool> IsCompacted(rd_kafka_t* client, const std::string& topic) {
  const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> resource(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> admin(
      rd_kafka_AdminOptions_new(client, RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS));
  rd_kafka_AdminOptions_set_request_timeout(admin.get(), kInspectionMs, nullptr, 0);
  const Queue queue(rd_kafka_queue_new(client));
  rd_kafka_ConfigResource_t* asked = resource.get();
  rd_kafka_DescribeConfigs(client, &asked, 1, admin.get(), queue.get());
  const Owned<rd_kafka_event_t, rd_kafka_event_destroy> event(rd_kafka_queue_poll(queue.get(), -1));
  if (rd_kafka_event_error(event.get()) != RD_KAFKA_RESP_ERR_NO_ERROR) return std::nullopt;

  std::size_t count = 0;
  const auto* answers = rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(event.get()), &count);
  if (count == 0) return std::nullopt;
  const auto* entries = rd_kafka_ConfigResource_configs(answers[0], &count);
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    const char* value = rd_kafka_ConfigEntry_value(entry);
    if (value != nullptr &&
        std::string_view(rd_kafka_ConfigEntry_name(entry)) == "cleanup.policy") {
      return std::string_view(value) == "compact";  // With "delete" too, old state is dropped.
    }
  }
  return std::nullopt;
}

struct Contact {
  std::unique_ptr<std::string> last_error;  // The client writes it, so it must outlive the client.
  Client client;
  TopicList topics;
};

absl::StatusOr<Contact> MakeContact(const Options& options) {
  SW_ASSIGN(Conf conf, ProducerConf(options, {}));
  Contact contact{std::make_unique<std::string>("no answer")};
  rd_kafka_conf_set_opaque(conf.get(), contact.last_error.get());
  rd_kafka_conf_set_log_cb(conf.get(), nullptr);
  rd_kafka_conf_set_error_cb(conf.get(),
                             [](rd_kafka_t*, int error, const char* reason, void* last) {
                               if (error != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
                                 *static_cast<std::string*>(last) = reason;
                             });
  SW_ASSIGN(contact.client, MakeClient(RD_KAFKA_PRODUCER, std::move(conf)));

  absl::StatusOr<TopicList> listed = ListTopics(contact.client.get(), options, kInspectionMs);
  rd_kafka_poll(contact.client.get(), 0);
  if (!listed.ok())
    return Failure("no broker is reachable at ", options.brokers, ": ", *contact.last_error);
  contact.topics = *std::move(listed);
  return contact;
}

}  // namespace

absl::StatusOr<std::map<std::string, FoundTopic>> InspectTopics(const Options& options) {
  SW_ASSIGN(const Contact contact, MakeContact(options));
  std::map<std::string, FoundTopic> found;
  for (const Topic& topic : options.topics) {
    const auto one = contact.topics.find(topic.name);
    if (one == contact.topics.end()) continue;
    FoundTopic& facts = found[topic.name] = {one->second};
    if (!topic.compacted) continue;
    facts.compacted = IsCompacted(contact.client.get(), options.FullName(topic.name));
    if (facts.leaderless_partitions > 0) continue;
    SW_ASSIGN(const auto sample,
              Survey::Open(options, topic.name, Ends(facts.partitions), Survey::Extent::kSample));
    facts.readable = sample->Finish();
    facts.has_split_key = sample->HasKeyInTwoPartitions();
  }
  return found;
}

absl::Status AddLiveKeys(const Options& options, outputs::Errand& errand) {
  SW_ASSIGN(const Contact contact, MakeContact(options));
  for (const auto& [name, topic] : contact.topics) {
    const Topic* ours = options.Find(name);
    if (ours == nullptr || !ours->compacted) continue;
    SW_ASSIGN(const auto survey,
              Survey::Open(options, name, Ends(topic.partitions), Survey::Extent::kWhole));
    SW_TRY(survey->Finish());
    survey->AddLiveKeys(options, name, errand);
  }
  return absl::OkStatus();
}

}  // namespace shardwire::kafka
