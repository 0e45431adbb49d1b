#include "outputs/kafka/producer.h"

#include <algorithm>
#include <array>
#include <deque>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/status.h"
#include "os/clock.h"
#include "outputs/kafka/conf.h"
#include "outputs/kafka/topics.h"

namespace shardwire::kafka {
namespace {

constexpr std::size_t kMaxUnconfirmedBytes = 8 * kMiB;
constexpr int kCheckTimeoutMs = 2000;
constexpr std::chrono::seconds kLeadersReadyWithin(10);
constexpr int kLastReportsMs = 500;
constexpr std::string_view kContentType = "application/cloudevents+json; charset=UTF-8";

absl::Status Undelivered(std::string_view topic, rd_kafka_resp_err_t error) {
  switch (error) {
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
      return Failure("the topic ", topic, " does not exist; create it, or let this client do so");
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
      return Failure("access to the topic ", topic, " is denied; grant this client Write on it");
    default:
      return Failure("the topic ", topic, " refused an event: ", rd_kafka_err2str(error));
  }
}

bool IsOfOneTopic(rd_kafka_resp_err_t error) {
  constexpr std::array kErrors = {
      RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC,        RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION,
      RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED,
      RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION,       RD_KAFKA_RESP_ERR_INVALID_RECORD,
      RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP,     RD_KAFKA_RESP_ERR_POLICY_VIOLATION};
  return std::count(kErrors.begin(), kErrors.end(), error) > 0;
}

class RdProducer final : public Producer {
 public:
  explicit RdProducer(const Options& options) : options_(options) {}

  ~RdProducer() override {
    if (!client_) return;
    transactions_.reset();
    rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    rd_kafka_poll(client_.get(), 0);
  }

  absl::Status Open(Conf conf, const Wakeup& wakeup) {
    rd_kafka_conf_set_opaque(conf.get(), this);
    rd_kafka_conf_set_dr_msg_cb(conf.get(), OnReport);
    rd_kafka_conf_set_error_cb(conf.get(), OnError);
    rd_kafka_conf_set_log_cb(conf.get(), OnLog);
    SW_ASSIGN(client_, MakeClient(RD_KAFKA_PRODUCER, std::move(conf)));
    transactions_.emplace(client_, options_);
    wakeup_ = &wakeup;
    const Queue reports(rd_kafka_queue_get_main(client_.get()));
    const auto notify = [](rd_kafka_t*, void* self) {
      static_cast<RdProducer*>(self)->wakeup_->Notify();
    };
    rd_kafka_queue_cb_event_enable(reports.get(), notify, this);
    return absl::OkStatus();
  }

  absl::Status CheckBrokers() override {
    const rd_kafka_metadata_t* answer = nullptr;
    const auto error = rd_kafka_metadata(client_.get(), 0, nullptr, &answer, kCheckTimeoutMs);
    const Metadata owned(answer);
    rd_kafka_poll(client_.get(), 0);
    lost_connection_ = false;
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
      last_error_.clear();
      return absl::OkStatus();
    }
    return Failure("no broker is reachable at ", options_.brokers, ": ",
                   last_error_.empty() ? rd_kafka_err2str(error) : last_error_);
  }

  absl::StatusOr<TopicList> ListTopics() override {
    return kafka::ListTopics(client_.get(), options_, kCheckTimeoutMs);
  }

  absl::StatusOr<Ends> AskEnds(const std::string& topic, int partitions) override {
    const Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy> list(
        rd_kafka_topic_partition_list_new(partitions));
    for (int partition = 0; partition < partitions; ++partition) {
      rd_kafka_topic_partition_list_add(list.get(), options_.FullName(topic).c_str(), partition)
          ->offset = RD_KAFKA_OFFSET_END;
    }
    auto error = rd_kafka_offsets_for_times(client_.get(), list.get(), kCheckTimeoutMs);
    Ends ends(partitions);
    for (const rd_kafka_topic_partition_t& one : std::span(list->elems, list->cnt)) {
      if (error == RD_KAFKA_RESP_ERR_NO_ERROR) error = one.err;
      ends.at(one.partition) = one.offset;
    }
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR || std::ranges::min(ends) < 0)
      return Failure("cannot find its end: ", rd_kafka_err2str(error));
    return ends;
  }

  absl::StatusOr<std::unique_ptr<Survey>> Read(const std::string& topic, const Ends& from,
                                               Survey::Extent extent) override {
    return Survey::Open(options_, topic, from, extent);
  }

  absl::StatusOr<Creations> CreateTopics(const std::vector<Topic>& topics) override {
    SW_ASSIGN(Creations creations, kafka::CreateTopics(client_.get(), options_, topics));
    // A leader that is still making its log refuses the first batch, and may then take the second.
    // It tells the log's end only once it is ready.
    const Millis deadline = Uptime() + kLeadersReadyWithin;
    for (const auto& [topic, outcome] : creations) {
      while (outcome.ok() && Uptime() < deadline && !AskEnds(topic, options_.partitions).ok())
        SystemClock().Sleep(Millis(50));
    }
    return creations;
  }

  void StartAfter(Position position) override { confirmed_ = position; }
  Transactions& transactions() override { return *transactions_; }

  bool Send(const Record& record, std::optional<int> partition) override {
    SW_ASSERT(record.position == sent() + 1);
    if (!failure_.ok() || unconfirmed_bytes_ >= kMaxUnconfirmedBytes) return false;
    rd_kafka_topic_t* topic = TopicFor(record.topic);
    if (topic == nullptr) return false;
    // The broker's answers point at this entry; a deque never moves one.
    if (unsent_ == 0) {
      unsent_ = record.tombstone && record.origin != Origin::kTombstone ? 2 : 1;
      unconfirmed_.push_back({.position = record.position,
                              .messages = unsent_,
                              .bytes = record.event.size(),
                              .topic = topic,
                              .is_placed = partition.has_value()});
    }
    for (Unconfirmed& entry = unconfirmed_.back(); unsent_ > 0; --unsent_) {
      const bool tombstone = record.tombstone && unsent_ == 1;
      const auto error =
          Produce(record, tombstone, partition.value_or(RD_KAFKA_PARTITION_UA), entry);
      if (error == RD_KAFKA_RESP_ERR_NO_ERROR) continue;
      if (error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE) {
        own_refusal_ =
            Cat("an event of ", entry.bytes, " bytes for the topic ", rd_kafka_topic_name(topic),
                " is over kafka.properties.message.max.bytes");
      } else if (error != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
        OnFailed(entry, error);
      }
      return false;
    }
    unconfirmed_bytes_ += record.event.size();
    return true;
  }

  std::optional<std::string> TakeOwnRefusal() override { return std::exchange(own_refusal_, {}); }

  void Skip() override {
    if (unconfirmed_.empty()) {
      ++confirmed_;
      return;
    }
    if (unsent_ == 0) unconfirmed_.emplace_back();
    unconfirmed_.back().messages -= std::exchange(unsent_, 0);
    unconfirmed_bytes_ += unconfirmed_.back().bytes;
  }

  absl::Status Poll() override {
    rd_kafka_poll(client_.get(), 0);
    // A fatal error comes just ahead of the reports that tell which events caused it.
    // The other topics' last reports spare them a repeat.
    if (!failure_.ok())
      rd_kafka_flush(client_.get(), failure_names_topic_ ? kCheckTimeoutMs : kLastReportsMs);
    for (; !unconfirmed_.empty() && unconfirmed_.front().messages == 0; unconfirmed_.pop_front()) {
      unconfirmed_bytes_ -= unconfirmed_.front().bytes;
      ++confirmed_;
    }
    return failure_;
  }

  std::map<std::string, Ends> TakeEnds() override {
    std::map<std::string, Ends> ends;
    for (auto& [topic, own] : std::exchange(ends_, {})) ends[ShortName(topic)] = std::move(own);
    return ends;
  }
  const std::vector<Refused>& refused() const override { return refused_; }
  std::string blamed() const override { return ShortName(blamed_); }
  std::string awaited() const override {
    return ShortName(unconfirmed_.empty() ? nullptr : unconfirmed_.front().topic);
  }

  std::vector<Position> ConfirmedAhead() const override {
    if (has_presumed_) return {};  // What overtook an event must come again, after it.
    std::vector<Position> positions;
    for (const Unconfirmed& entry : unconfirmed_) {
      if (entry.messages == 0 && entry.topic != nullptr) positions.push_back(entry.position);
    }
    return positions;
  }

  Position sent() const override {
    return confirmed_ + std::ssize(unconfirmed_) - (unsent_ > 0 ? 1 : 0);
  }
  Position confirmed() const override { return confirmed_; }
  bool lost_connection() const override { return lost_connection_; }

 private:
  struct Unconfirmed {
    Position position = 0;
    int messages = 0;
    std::size_t bytes = 0;
    rd_kafka_topic_t* topic = nullptr;
    bool is_placed = false;
  };

  std::string ShortName(rd_kafka_topic_t* topic) const {
    return topic == nullptr ? "" : rd_kafka_topic_name(topic) + options_.FullName("").size();
  }

  rd_kafka_topic_t* TopicFor(std::string_view name) {
    TopicHandle& topic = topics_[Absl(name)];
    if (!topic)
      topic.reset(rd_kafka_topic_new(client_.get(), options_.FullName(name).c_str(), nullptr));
    if (!topic) failure_.Update(Undelivered(options_.FullName(name), rd_kafka_last_error()));
    return topic.get();
  }

  rd_kafka_resp_err_t Produce(const Record& record, bool tombstone, int partition,
                              Unconfirmed& entry) {
    if (tombstone) {
      return rd_kafka_producev(client_.get(), RD_KAFKA_V_RKT(entry.topic),
                               RD_KAFKA_V_PARTITION(partition),
                               RD_KAFKA_V_KEY(record.key.data(), record.key.size()),
                               RD_KAFKA_V_OPAQUE(&entry), RD_KAFKA_V_END);
    }
    return rd_kafka_producev(
        client_.get(), RD_KAFKA_V_RKT(entry.topic), RD_KAFKA_V_PARTITION(partition),
        RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
        RD_KAFKA_V_KEY(record.key.data(), record.key.size()),
        RD_KAFKA_V_VALUE(const_cast<char*>(record.event.data()), record.event.size()),
        RD_KAFKA_V_HEADER("content-type", kContentType.data(), std::ssize(kContentType)),
        RD_KAFKA_V_OPAQUE(&entry), RD_KAFKA_V_END);
  }

  static void OnReport(rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* self) {
    auto* entry = static_cast<Unconfirmed*>(message->_private);
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR && message->offset < 0 &&
        static_cast<RdProducer*>(self)->is_idempotent_) {
      static_cast<RdProducer*>(self)->OnPresumed(*entry);
    } else if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      --entry->messages;
      if (!entry->is_placed) return;
      Ends& ends = static_cast<RdProducer*>(self)->ends_[entry->topic];
      ends.resize(std::max<std::size_t>(ends.size(), message->partition + 1));
      ends[message->partition] = std::max(ends[message->partition], message->offset + 1);
    } else {
      static_cast<RdProducer*>(self)->OnFailed(*entry, message->err);
    }
  }

  // librdkafka calls a batch delivered once a later one is. But a broker that knows nothing of this
  // producer takes a later batch though it has refused the first (KAFKA-15591).
  void OnPresumed(const Unconfirmed& entry) {
    has_presumed_ = true;
    failure_.Update(Failure("the topic ", rd_kafka_topic_name(entry.topic),
                            " may have missed some events, so they are sent again"));
  }

  void OnFailed(const Unconfirmed& entry, rd_kafka_resp_err_t error) {
    const std::string_view topic = rd_kafka_topic_name(entry.topic);
    if (error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
        error == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE) {
      refused_.push_back({entry.position, entry.bytes,
                          Cat("the topic ", topic, " refused an event of ", entry.bytes,
                              " bytes as too large; raise its max.message.bytes")});
    }
    // One failure purges the rest, and may be told as a fatal error first. Neither says why.
    const bool is_cause = error != RD_KAFKA_RESP_ERR__PURGE_QUEUE &&
                          error != RD_KAFKA_RESP_ERR__PURGE_INFLIGHT &&
                          error != RD_KAFKA_RESP_ERR__FATAL && error != RD_KAFKA_RESP_ERR__STATE;
    if (failure_.ok() || (is_cause && !failure_names_topic_)) {
      failure_ = Undelivered(topic, error);
      if (IsOfOneTopic(error)) blamed_ = entry.topic;
    }
    failure_names_topic_ = failure_names_topic_ || is_cause;
  }

  static void OnError(rd_kafka_t* /*client*/, int error, const char* reason, void* self) {
    auto* producer = static_cast<RdProducer*>(self);
    if (error == RD_KAFKA_RESP_ERR__FATAL) producer->failure_.Update(Failure(reason));
    producer->lost_connection_ = true;
    // That one only counts brokers; the error before it says why.
    if (error != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) producer->last_error_ = reason;
  }

  // What matters comes through OnError as well, and is logged once by the caller.
  static void OnLog(const rd_kafka_t* /*client*/, int /*level*/, const char* facility,
                    const char* text) {
    // These two are our choice, and every new producer would remark on them.
    const bool about_settings = std::string_view(facility) == "CONFWARN" &&
                                !absl::StrContains(text, "enable.gapless.guarantee") &&
                                !absl::StrContains(text, "isolation.level");
    log::Write(about_settings ? log::Level::kWarning : log::Level::kDebug,
               Cat("librdkafka: ", text));
  }

  const Options& options_;
  const bool is_idempotent_ = IsIdempotent(options_);
  bool has_presumed_ = false;
  const Wakeup* wakeup_ = nullptr;
  Position confirmed_ = 0;
  std::deque<Unconfirmed> unconfirmed_;
  std::size_t unconfirmed_bytes_ = 0;
  int unsent_ = 0;  // Messages of the last entry that librdkafka had no room for.
  absl::Status failure_;
  bool failure_names_topic_ = false;
  rd_kafka_topic_t* blamed_ = nullptr;
  std::map<rd_kafka_topic_t*, Ends> ends_;
  std::vector<Refused> refused_;
  std::optional<std::string> own_refusal_;
  std::string last_error_;
  bool lost_connection_ = false;
  std::shared_ptr<rd_kafka_t> client_;
  std::optional<Transactions> transactions_;
  absl::flat_hash_map<std::string, TopicHandle> topics_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Producer>> Producer::Create(const Options& options,
                                                           const Lessons& lessons,
                                                           const Wakeup& wakeup) {
  SW_ASSIGN(Conf conf, ProducerConf(options, lessons));
  auto producer = std::make_unique<RdProducer>(options);
  SW_TRY(producer->Open(std::move(conf), wakeup));
  return producer;
}

}  // namespace shardwire::kafka
