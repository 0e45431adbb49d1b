#include "pipeline/delivery.h"

#include "base/counters.h"
#include "base/status.h"

namespace shardwire::pipeline {
namespace {

using std::chrono::seconds;

constexpr seconds kCheckEvery(5);
constexpr seconds kRetryAfter(1);
constexpr seconds kStalledAfter(30);
constexpr seconds kDrainFor(3);
constexpr int kCreationTries = 3;

}  // namespace

absl::StatusOr<std::unique_ptr<Delivery>> Delivery::Start(kafka::Options options,
                                                          store::Reader reader, Position delivered,
                                                          Position stored) {
  auto delivery =
      std::make_unique<Delivery>(std::move(options), std::move(reader), delivered, stored);
  SW_TRY(delivery->MakeProducer());
  delivery->thread_ = std::thread(&Delivery::Run, delivery.get());
  return delivery;
}

Delivery::Delivery(kafka::Options options, store::Reader reader, Position delivered,
                   Position stored)
    : options_(std::move(options)),
      reader_(std::move(reader)),
      broker_creates_topics_(!options_.create_topics),
      delivered_(delivered),
      stored_(stored),
      trouble_(Cat("connecting to the brokers at ", options_.brokers)) {}

void Delivery::OnStored(Position last) {
  stored_ = last;
  wakeup_.Notify();
}

void Delivery::Stop() {
  stopping_ = true;
  wakeup_.Notify();
  if (thread_.joinable()) thread_.join();
}

void Delivery::Run() {
  Millis retry_at{};
  Millis stop_at = Millis::max();
  for (Millis now = Uptime(); now < stop_at; now = Uptime()) {
    if (stopping_) {
      if (delivered_ == stored_ || now < retry_at) break;
      stop_at = std::min(stop_at, now + kDrainFor);
    }
    if (now >= retry_at) {
      const absl::Status status = Step(now);
      Report(status);
      if (!status.ok()) retry_at = Uptime() + kRetryAfter;
    }
    wakeup_.Wait(stopping_ ? Millis(20) : kRetryAfter);
  }
  producer_.reset();
}

absl::Status Delivery::Step(Millis now) {
  if (!producer_) SW_TRY(MakeProducer());
  if (!cluster_checked_ || producer_->lost_connection() || now - last_answer_ >= kCheckEvery) {
    SW_TRY(CheckCluster());
    now = last_answer_;
  }

  absl::Status status = producer_->Poll();
  const Position newly = producer_->confirmed() - delivered_.exchange(producer_->confirmed());
  Count(Counter::kEventsDelivered, newly);
  if (newly > 0) last_answer_ = now;
  if (newly > 0 || producer_->sent() == producer_->confirmed()) last_progress_ = now;
  if (newly > 0) send_failed_ = false;
  if (now - last_progress_ >= kStalledAfter) {
    status.Update(Failure("the brokers answer, but have confirmed no event for ",
                          kStalledAfter.count(), " s; check that every partition has a leader ",
                          "and enough replicas in sync"));
  }
  if (status.ok()) status = SendStored();
  if (!status.ok()) {
    Count(Counter::kKafkaRestarts);
    producer_.reset();
    send_failed_ = true;
  }
  return status;
}

absl::Status Delivery::MakeProducer() {
  producer_.reset();
  SW_ASSIGN(producer_,
            kafka::Producer::Create(options_, {delivered_, broker_creates_topics_}, wakeup_));
  cluster_checked_ = false;
  return absl::OkStatus();
}

// A producer is kept through an outage, so that idempotence spares consumers the repeats.
absl::Status Delivery::CheckCluster() {
  const bool was_unbroken = cluster_checked_ && !producer_->lost_connection();
  cluster_checked_ = false;
  SW_TRY(producer_->CheckBrokers());
  if (!was_unbroken) {
    // The cluster may be a new one, or have come back empty.
    if (options_.create_topics && !stopping_) SW_TRY(CreateTopics());
    last_progress_ = Uptime();
  }
  cluster_checked_ = true;
  last_answer_ = Uptime();
  return absl::OkStatus();
}

absl::Status Delivery::CreateTopics() {
  const absl::StatusOr<int> created = producer_->CreateMissingTopics();
  if (created.ok()) {
    failed_creations_ = 0;
    const bool sent_to_old_topics = *created > 0 && producer_->sent() != producer_->confirmed();
    return sent_to_old_topics ? MakeProducer() : absl::OkStatus();
  }
  if (!absl::IsPermissionDenied(created.status()) && ++failed_creations_ < kCreationTries) {
    return created.status();
  }
  if (std::exchange(broker_creates_topics_, true)) return absl::OkStatus();
  log::Warning("Kafka: ", created.status().message(), "; carrying on with the topics that exist");
  return MakeProducer();
}

absl::Status Delivery::SendStored() {
  for (bool room = true; room && producer_->sent() < stored_;) {
    const Position sent = producer_->sent();
    if (sent + 1 < batch_.first || sent >= batch_.last()) {
      const absl::StatusOr<bool> found = reader_.ReadBatchAfter(sent, batch_);
      if (!found.value_or(false)) {
        batch_ = {};
        return found.status();
      }
    }
    room = batch_.ForEach(sent, [this](const Record& record) { return producer_->Send(record); });
  }
  return absl::OkStatus();
}

void Delivery::Report(const absl::Status& status) {
  if (status.ok() && send_failed_) return;
  const std::string before = trouble_.Exchange(std::string(status.message()));
  if (!status.ok()) {
    throttle_.Warning("Kafka: ", status.message(), "; events wait in the journal");
  } else if (!before.empty()) {
    log::Info("Kafka: delivering to ", options_.brokers);
  }
}

}  // namespace shardwire::pipeline
