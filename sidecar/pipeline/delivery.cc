#include "pipeline/delivery.h"

#include "base/counters.h"
#include "base/status.h"

namespace shardwire::pipeline {
namespace {

using std::chrono::seconds;

constexpr seconds kCheckEvery(5);
constexpr seconds kRetryAfter(1);
constexpr seconds kStalledAfter(30);
constexpr seconds kDrainFor(2);
constexpr int kCreationTries = 3;

}  // namespace

absl::StatusOr<std::unique_ptr<Delivery>> Delivery::Start(kafka::Options options,
                                                          store::Reader reader, Position delivered,
                                                          Cursor stored) {
  for (const std::string& caution : kafka::Cautions(options)) log::Warning("Kafka: ", caution);
  auto delivery =
      std::make_unique<Delivery>(std::move(options), std::move(reader), delivered, stored);
  SW_TRY(delivery->MakeProducer());
  delivery->thread_ = std::thread(&Delivery::Run, delivery.get());
  return delivery;
}

Delivery::Delivery(kafka::Options options, store::Reader reader, Position delivered, Cursor stored,
                   ProducerFactory make_producer)
    : options_(std::move(options)),
      make_producer_(std::move(make_producer)),
      reader_(std::move(reader)),
      lessons_{.broker_creates_topics = !options_.create_topics},
      has_fed_kafka_(delivered > 0),
      delivered_(delivered),
      stored_(stored.position),
      trouble_(Cat("connecting to the brokers at ", options_.brokers)) {
  if (!options_.transactional_id.empty()) exactly_once_.emplace(reader_, stored.epoch);
}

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
      const absl::Status status = Step();
      if (IsFatal(status)) {
        fatal_.Exchange(status).IgnoreError();
        break;
      }
      Report(status);
      if (!status.ok()) retry_at = Uptime() + kRetryAfter;
    }
    wakeup_.Wait(stopping_ ? Millis(20) : kRetryAfter);
  }
  producer_.reset();
}

absl::Status Delivery::Step() {
  if (!producer_) SW_TRY(MakeProducer());
  if (!cluster_checked_ || producer_->lost_connection() || Uptime() - last_answer_ >= kCheckEvery) {
    SW_TRY(CheckCluster());
  }
  absl::Status status = Pump();
  const bool may_pass = absl::IsDeadlineExceeded(status);
  if (Uptime() - last_progress_ >= kStalledAfter) {
    status.Update(
        Failure("the brokers answer, but have confirmed no event for ", kStalledAfter.count(),
                " s; check that every partition has a leader and enough replicas in sync"));
  } else if (may_pass) {
    return status;
  }
  if (status.ok()) return status;

  Count(Counter::kKafkaRestarts);
  const bool explained = LearnFromRefusal();
  producer_.reset();
  if (explained) {
    wakeup_.Notify();
    return absl::OkStatus();
  }
  send_failed_ = true;
  return status;
}

absl::Status Delivery::MakeProducer() {
  producer_.reset();
  SW_ASSIGN(producer_, make_producer_(options_, lessons_, wakeup_));
  producer_->StartAfter(delivered_);
  cluster_checked_ = joined_ = false;
  if (exactly_once_) exactly_once_->OnNewProducer();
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
    if (*created == 0 || !has_fed_kafka_) return absl::OkStatus();
    log::Warning(
        "Kafka: the new topics lack what was delivered before; `shardwire republish` sends ",
        "every house and vendor again");
    return MakeProducer();  // The old one remembers the old topics.
  }
  // Too few brokers. Carrying on would let the broker make the topics, uncompacted.
  if (absl::IsFailedPrecondition(created.status())) return created.status();
  if (!absl::IsPermissionDenied(created.status()) && ++failed_creations_ < kCreationTries) {
    return created.status();
  }
  if (std::exchange(lessons_.broker_creates_topics, true)) return absl::OkStatus();
  log::Warning("Kafka: ", created.status().message(), "; carrying on with the topics that exist");
  return MakeProducer();
}

absl::Status Delivery::Pump() {
  const absl::Status polled = producer_->Poll();
  if (!exactly_once_) {
    MoveCursor(producer_->confirmed());
    return polled.ok() ? SendThrough(stored_) : polled;
  }
  SW_TRY(polled);
  if (!joined_) {
    if (stopping_) return absl::DeadlineExceededError("stopping");
    SW_ASSIGN(const Position start, exactly_once_->Join(producer_->transactions(), delivered_));
    MoveCursor(start);
    producer_->StartAfter(start);
    joined_ = true;
  }
  Position delivered = delivered_;
  const auto last =
      exactly_once_->Advance(producer_->transactions(), producer_->confirmed(), stored_, delivered);
  MoveCursor(delivered);
  return last.ok() ? SendThrough(*last) : last.status();
}

void Delivery::MoveCursor(Position to) {
  const Position newly = to - delivered_.exchange(to);
  if (newly > 0 || to >= stored_) last_progress_ = Uptime();
  if (to >= stored_) send_failed_ = false;
  if (newly == 0) return;
  Count(Counter::kEventsDelivered, newly);
  last_answer_ = last_progress_;
  send_failed_ = false;
  has_fed_kafka_ = true;
  refusals_.ForgetThrough(to);
}

absl::Status Delivery::SendThrough(Position last) {
  for (bool room = true; room && producer_->sent() < last;) {
    const Position sent = producer_->sent();
    if (sent + 1 < batch_.first || sent >= batch_.last()) {
      const absl::StatusOr<bool> found = reader_.ReadBatchAfter(sent, batch_);
      if (!found.value_or(false)) {
        batch_ = {};
        return found.status();
      }
    }
    room = batch_.ForEach(
        sent, [&](const Record& record) { return record.position <= last && Send(record); });
  }
  return absl::OkStatus();
}

bool Delivery::Send(const Record& record) {
  if (!refusals_.Has(record.position)) {
    if (producer_->Send(record)) return true;
    const auto reason = producer_->TakeOwnRefusal();
    if (!reason) return false;
    refusals_.Add(record.position, *reason);
  }
  if (!refusals_.MayPass(record)) return false;
  producer_->Skip();
  wakeup_.Notify();  // No answer will come for it.
  return true;
}

// The broker refuses a batch as a whole. So batches shrink until each refused event has gone alone.
bool Delivery::LearnFromRefusal() {
  const std::vector<kafka::Producer::Refused>& refused = producer_->refused();
  std::size_t doubtful_bytes = 0;
  for (const kafka::Producer::Refused& one : refused) {
    if (refused.size() == 1 || one.bytes >= lessons_.batch_bytes.value_or(SIZE_MAX)) {
      refusals_.Add(one.position, one.reason);
    } else {
      doubtful_bytes += one.bytes;
    }
  }
  if (doubtful_bytes > 0) {
    lessons_.batch_bytes = std::max<std::size_t>(
        1, std::min(doubtful_bytes, lessons_.batch_bytes.value_or(SIZE_MAX)) / 2);
  }
  return !refused.empty();
}

void Delivery::Report(const absl::Status& status) {
  if ((status.ok() && send_failed_) || stopping_) return;
  const std::string before = trouble_.Exchange(std::string(status.message()));
  if (!status.ok()) {
    throttle_.Warning("Kafka: ", status.message(), "; events wait in the journal");
  } else if (!before.empty()) {
    recoveries_.Write(log::Level::kInfo, "Kafka: delivering to ", options_.brokers);
  }
}

}  // namespace shardwire::pipeline
