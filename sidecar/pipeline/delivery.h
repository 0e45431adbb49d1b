// The journal's way out to Kafka, on a thread of its own.
//
// `delivered` passes an event only once the broker has confirmed it and every one before it. Any
// failure throws the producer away and starts again from there, so an event may go twice but never
// not at all.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "base/log.h"
#include "base/shared.h"
#include "base/wakeup.h"
#include "kafka/producer.h"
#include "store/reader.h"

namespace shardwire::pipeline {

class Delivery {
 public:
  // Fails where librdkafka refuses the settings. It does not wait for a broker.
  static absl::StatusOr<std::unique_ptr<Delivery>> Start(kafka::Options options,
                                                         store::Reader reader, Position delivered,
                                                         Position stored);
  Delivery(kafka::Options options, store::Reader reader, Position delivered, Position stored);
  ~Delivery() { Stop(); }

  // Any thread may call these.
  void OnStored(Position last);
  Position delivered() const { return delivered_; }
  std::string trouble() const { return trouble_.Get(); }  // Empty where all is well.

  // Gives a working broker a few seconds to take the rest.
  void Stop();

 private:
  void Run();
  absl::Status Step(Millis now);
  absl::Status MakeProducer();
  absl::Status CheckCluster();
  absl::Status CreateTopics();
  absl::Status SendStored();
  void Report(const absl::Status& status);

  const kafka::Options options_;
  store::Reader reader_;
  Batch batch_;
  Wakeup wakeup_;
  std::unique_ptr<kafka::Producer> producer_;
  bool broker_creates_topics_;
  bool cluster_checked_ = false;
  int failed_creations_ = 0;
  // After a failed send, only a confirmation shows that the trouble is over.
  bool send_failed_ = false;
  Millis last_answer_{};
  Millis last_progress_{};
  log::Throttle throttle_{2};

  std::atomic<Position> delivered_;
  std::atomic<Position> stored_;
  std::atomic<bool> stopping_ = false;
  Shared<std::string> trouble_;
  std::thread thread_;
};

}  // namespace shardwire::pipeline
