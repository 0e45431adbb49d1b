#include "outputs/kafka/survey.h"

#include <algorithm>

#include "base/limits.h"
#include "base/status.h"
#include "event/batch.h"
#include "os/clock.h"
#include "outputs/kafka/conf.h"

namespace shardwire::kafka {
namespace {

class RdSurvey final : public Survey {
 public:
  RdSurvey(Client client, const std::string& topic, const Ends& from, Extent extent)
      : client_(std::move(client)),
        queue_(rd_kafka_queue_new(client_.get())),
        topic_(rd_kafka_topic_new(client_.get(), topic.c_str(), nullptr)) {
    constexpr std::int64_t kSampleRecords = 1000;
    for (int partition = 0; partition < std::ssize(from); ++partition) {
      rd_kafka_consume_start_queue(
          topic_.get(), partition,
          from[partition] > 0 ? from[partition] : RD_KAFKA_OFFSET_BEGINNING, queue_.get());
      left_[partition] = extent == Extent::kSample ? kSampleRecords : INT64_MAX;
    }
  }
  ~RdSurvey() override {
    for (const auto& [partition, left] : left_) rd_kafka_consume_stop(topic_.get(), partition);
  }

  absl::StatusOr<bool> Step() override {
    constexpr Millis kLength(50);
    constexpr std::chrono::seconds kPatience(15);
    for (const Millis end = Uptime() + kLength; !left_.empty() && Uptime() < end;) {
      const Owned<rd_kafka_message_t, rd_kafka_message_destroy> message(
          rd_kafka_consume_queue(queue_.get(), kLength.count()));
      if (!message) {
        if ((waited_ += kLength) > kPatience) return Unreadable(RD_KAFKA_RESP_ERR__TIMED_OUT);
        continue;
      }
      waited_ = {};
      const bool at_end = message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
      if (!at_end && message->err != RD_KAFKA_RESP_ERR_NO_ERROR) return Unreadable(message->err);
      // A key too long to be ours would not fit a record of the journal.
      if (message->key != nullptr && message->key_len <= kMaxNameBytes + 1 + kMaxSubjectBytes) {
        Take({static_cast<const char*>(message->key), message->key_len}, message->partition,
             message->payload == nullptr
                 ? std::nullopt
                 : std::optional(
                       std::string_view(static_cast<const char*>(message->payload), message->len)));
      }
      const auto left = left_.find(message->partition);
      if (left == left_.end() || (!at_end && --left->second > 0)) continue;
      rd_kafka_consume_stop(topic_.get(), left->first);
      left_.erase(left);
    }
    return left_.empty();
  }

 private:
  absl::Status Unreadable(rd_kafka_resp_err_t error) const {
    return Failure("cannot read the topic ", rd_kafka_topic_name(topic_.get()), ": ",
                   rd_kafka_err2str(error), "; this client needs Read on it");
  }

  Client client_;
  Queue queue_;
  TopicHandle topic_;
  std::map<int, std::int64_t> left_;  // Records, of each partition that is still being read.
  Millis waited_{};
};

}  // namespace

int PartitionOf(const Options& options, std::string_view key, int count) {
  auto* place = rd_kafka_msg_partitioner_murmur2;
  if (options.partitioner.starts_with("consistent")) place = rd_kafka_msg_partitioner_consistent;
  if (options.partitioner.starts_with("fnv1a")) place = rd_kafka_msg_partitioner_fnv1a;
  return place(nullptr, key.data(), key.size(), count, nullptr, nullptr);
}

absl::StatusOr<std::unique_ptr<Survey>> Survey::Open(const Options& options,
                                                     const std::string& topic, const Ends& from,
                                                     Extent extent) {
  Options without_group = options;
  without_group.transactional_id.clear();
  without_group.properties.try_emplace("queued.max.messages.kbytes", "4096");
  SW_ASSIGN(Conf conf, ConsumerConf(without_group));
  SW_ASSIGN(Client client, MakeClient(RD_KAFKA_CONSUMER, std::move(conf)));
  return std::make_unique<RdSurvey>(std::move(client), options.FullName(topic), from, extent);
}

absl::Status Survey::Finish() {
  while (true) {
    SW_ASSIGN(const bool ended, Step());
    if (ended) return absl::OkStatus();
  }
}

void Survey::Take(std::string_view key, int partition, std::optional<std::string_view> event) {
  std::optional<Cursor>& id = live_[{std::string(key), partition}];
  id.reset();
  if (!event) return;
  id = Cursor::Parse(IdOf(*event)).value_or(Cursor());
  Position& newest = newest_[id->epoch & kJournalBits];
  newest = std::max(newest, id->position);
}

void Survey::AddLiveKeys(const Options& options, const std::string& topic,
                         outputs::Errand& errand) const {
  for (const auto& [place, id] : live_) {
    if (!id) continue;
    const bool is_ours = ((id->epoch ^ options.journal_id) & kJournalBits) == 0;
    errand.found.push_back({topic, place.first, is_ours});
  }
}

bool Survey::IsAheadOf(const Options& options, Position end) const {
  const auto ours = newest_.find(options.journal_id & kJournalBits);
  return ours != newest_.end() && ours->second > end;
}

std::optional<int> Survey::PartitionsInUse(const Options& options, int count) const {
  const auto is_at_home = [&](const auto& one) {
    return PartitionOf(options, one.first.first, count) == one.first.second;
  };
  while (count > 0 && !std::ranges::all_of(live_, is_at_home)) --count;
  return count > 0 ? std::optional(count) : std::nullopt;
}

bool Survey::HasKeyInTwoPartitions() const {
  return std::ranges::adjacent_find(live_, {}, [](const auto& one) -> const std::string& {
           return one.first.first;
         }) != live_.end();
}

}  // namespace shardwire::kafka
