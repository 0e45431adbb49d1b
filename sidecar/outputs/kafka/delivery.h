// The output to Kafka.
//
// A topic's cursor passes an event only once the broker has confirmed it and every one before it.
// Any failure throws the producer away and starts again from there, so an event may go twice but
// never not at all. With transactions, what went before the failure is aborted.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "absl/container/btree_set.h"
#include "outputs/follower.h"
#include "outputs/kafka/compacted.h"
#include "outputs/kafka/exactly_once.h"
#include "outputs/kafka/producer.h"

namespace shardwire::kafka {

inline constexpr const char* kOutputName = "kafka";

outputs::Follower::Identity IdentityOf(const Options& options);

class Delivery final : public outputs::Output {
 public:
  using ProducerFactory = std::function<decltype(Producer::Create)>;

  // Fails where librdkafka refuses the settings. It does not wait for a broker. `run` is this run's
  // epoch.
  static absl::StatusOr<std::unique_ptr<Delivery>> Make(
      Options options, outputs::Feed& feed, Epoch run, const Clock& clock,
      ProducerFactory make_producer = Producer::Create);

  absl::StatusOr<Progress> Deliver(bool stopping) override;

 private:
  enum class State {
    kNoProducer,
    kConnecting,  // The brokers have yet to answer, and the topics to be made.
    kOnTrial,     // Sending, with nothing confirmed since it connected.
    kFlowing,
  };

  Delivery(Options options, outputs::Feed& feed, const Clock& clock, ProducerFactory make_producer);
  Millis Uptime() const { return clock_.Read().uptime; }
  absl::Status MakeProducer();
  absl::Status CheckCluster(bool stopping);
  absl::Status ReviewTopics();
  absl::Status CreateTopics(const std::vector<Topic>& missing);
  void PlanReview();
  absl::Status Rewind();
  absl::Status Pump(bool stopping);
  absl::Status SendThrough(Position last);
  bool Send(const Record& record);
  void MoveCursor(Position to);
  absl::Status CheckProgress();
  absl::StatusOr<Progress> Restart(const absl::Status& cause, const std::string& blamed);
  bool LearnFromRefusal();

  const Options options_;
  outputs::Feed& feed_;
  const Clock& clock_;
  const ProducerFactory make_producer_;
  State state_ = State::kNoProducer;
  Lessons lessons_;
  TopicGates gates_;
  CompactedTopics compacted_;
  bool has_reviewed_ = false;  // Until then, a key has no sure place.
  Position passed_ = 0;  // Where this producer has got. It goes back for a topic that is behind.
  std::optional<Position> trial_;      // The event that is sent alone,
  std::string trial_topic_;            // and its topic.
  absl::btree_set<Position> arrived_;  // Past the cursors, from producers that have failed.
  Millis next_review_{};
  Millis review_pause_{};
  std::unique_ptr<Producer> producer_;
  std::optional<ExactlyOnce> exactly_once_;
  int failed_creations_ = 0;
  Millis last_answer_{};
  Millis last_progress_{};
};

}  // namespace shardwire::kafka
