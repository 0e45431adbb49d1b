// The journal's way out to Kafka, on a thread of its own.
//
// `delivered` passes an event only once the broker has confirmed it and every one before it. Any
// failure throws the producer away and starts again from there, so an event may go twice but never
// not at all. With transactions, what went before the failure is aborted.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "base/log.h"
#include "base/shared.h"
#include "base/wakeup.h"
#include "kafka/producer.h"
#include "pipeline/exactly_once.h"
#include "pipeline/refusals.h"
#include "store/reader.h"

namespace shardwire::pipeline {

class Delivery {
 public:
  using ProducerFactory = std::function<decltype(kafka::Producer::Create)>;

  // Fails where librdkafka refuses the settings. It does not wait for a broker.
  static absl::StatusOr<std::unique_ptr<Delivery>> Start(kafka::Options options,
                                                         store::Reader reader, Position delivered,
                                                         Cursor stored);
  Delivery(kafka::Options options, store::Reader reader, Position delivered, Cursor stored,
           ProducerFactory make_producer = kafka::Producer::Create);
  ~Delivery() { Stop(); }

  // One bounded round of work. Start makes a thread that calls it; without Start, the caller does.
  absl::Status Step();

  // Any thread may call these.
  void OnStored(Position last);
  Position delivered() const { return delivered_; }
  std::string trouble() const { return trouble_.Get(); }  // Empty where all is well.
  // Not ok once delivery has ended for good: the journal is damaged, or a rival has taken over.
  absl::Status fatal() const { return fatal_.Get(); }

  Refusals& refusals() { return refusals_; }

  // Gives a working broker a few seconds to take the rest.
  void Stop();

 private:
  void Run();
  absl::Status MakeProducer();
  absl::Status CheckCluster();
  absl::Status CreateTopics();
  absl::Status Pump();
  absl::Status SendThrough(Position last);
  bool Send(const Record& record);
  void MoveCursor(Position to);
  bool LearnFromRefusal();
  void Report(const absl::Status& status);

  const kafka::Options options_;
  const ProducerFactory make_producer_;
  store::Reader reader_;
  Batch batch_;
  Wakeup wakeup_;
  kafka::Lessons lessons_;
  std::unique_ptr<kafka::Producer> producer_;
  std::optional<ExactlyOnce> exactly_once_;
  Refusals refusals_;
  bool cluster_checked_ = false;
  bool joined_ = false;
  bool has_fed_kafka_;
  int failed_creations_ = 0;
  // After a failed send, only a confirmation shows that the trouble is over.
  bool send_failed_ = false;
  Millis last_answer_{};
  Millis last_progress_{};
  log::Throttle throttle_{2};
  log::Throttle recoveries_{2};

  std::atomic<Position> delivered_;
  std::atomic<Position> stored_;
  std::atomic<bool> stopping_ = false;
  Shared<std::string> trouble_;
  Shared<absl::Status> fatal_;
  std::thread thread_;
};

}  // namespace shardwire::pipeline
