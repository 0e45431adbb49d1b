#include "outputs/kafka/delivery.h"

#include "base/counters.h"
#include "base/status.h"

namespace shardwire::kafka {
namespace {

constexpr std::chrono::seconds kCheckEvery(5);
constexpr std::chrono::seconds kStalledAfter(30);
constexpr int kCreationTries = 3;
// The other topics wait for a trial.
constexpr std::chrono::seconds kTrialLength(5);
constexpr Millis kFirstReviewAfter = std::chrono::seconds(2);
constexpr Millis kReviewEvery = std::chrono::seconds(30);
constexpr Position kMostInOneRound = 100'000;

}  // namespace

outputs::Follower::Identity IdentityOf(const Options& options) {
  return {kOutputName, "", options.brokers, outputs::Follower::Claim::kHoldsBack,
          /*takes_notices=*/true};
}

absl::StatusOr<std::unique_ptr<Delivery>> Delivery::Make(Options options, outputs::Feed& feed,
                                                         Epoch run, const Clock& clock,
                                                         ProducerFactory make_producer) {
  for (const std::string& caution : Cautions(options)) log::Warning("Kafka: ", caution);
  std::unique_ptr<Delivery> made(
      new Delivery(std::move(options), feed, clock, std::move(make_producer)));
  if (!made->options_.transactional_id.empty()) made->exactly_once_.emplace(feed.reader(), run);
  SW_TRY(made->MakeProducer());
  return made;
}

Delivery::Delivery(Options options, outputs::Feed& feed, const Clock& clock,
                   ProducerFactory make_producer)
    : options_(std::move(options)),
      feed_(feed),
      clock_(clock),
      make_producer_(std::move(make_producer)),
      lessons_{.broker_creates_topics = !options_.create_topics},
      gates_(options_, feed),
      compacted_(options_, feed, gates_) {}

absl::StatusOr<outputs::Output::Progress> Delivery::Deliver(bool stopping) {
  if (state_ == State::kNoProducer) SW_TRY(MakeProducer());
  // A producer is kept through an outage, so that idempotence spares consumers the repeats.
  if (producer_->lost_connection()) state_ = State::kConnecting;
  if (state_ == State::kConnecting || Uptime() - last_answer_ >= kCheckEvery) {
    SW_TRY(CheckCluster(stopping));
  }
  // What arrived may have gone with its topic.
  if (gates_.has_unstored_doubt()) arrived_.clear();
  if (!stopping || gates_.has_unstored_doubt()) SW_TRY(compacted_.Step(*producer_, Uptime()));
  const absl::Status status = Pump(stopping);
  if (IsFatal(status)) return status;
  if (!status.ok() && !absl::IsDeadlineExceeded(status))
    return Restart(status, producer_->blamed());
  if (const absl::Status stalled = CheckProgress(); !stalled.ok()) {
    return Restart(status.ok() ? stalled : status, producer_->awaited());
  }
  SW_TRY(status);
  return state_ == State::kFlowing ? Progress::kWell : Progress::kOnTrial;
}

absl::Status Delivery::CheckProgress() {
  const std::chrono::seconds patience = trial_ ? kTrialLength : kStalledAfter;
  if (Uptime() - last_progress_ < patience) return absl::OkStatus();
  const std::string topic = producer_->awaited();
  return Failure("the brokers answer, but confirm no event",
                 topic.empty() ? "" : " of the topic " + options_.FullName(topic),
                 "; check that every partition has a leader and enough replicas in sync");
}

absl::StatusOr<outputs::Output::Progress> Delivery::Restart(const absl::Status& cause,
                                                            const std::string& blamed) {
  Count(Counter::kKafkaRestarts);
  const bool explained = LearnFromRefusal();
  if (!explained && !blamed.empty()) {
    gates_.Close(blamed, Cat(cause.message()));
    PlanReview();
  }
  if (!exactly_once_) {
    for (const Position position : producer_->ConfirmedAhead()) arrived_.insert(position);
  }
  producer_.reset();
  state_ = State::kNoProducer;
  if (!explained && blamed.empty()) return cause;
  feed_.wakeup().Notify();
  return Progress::kOnTrial;
}

absl::Status Delivery::MakeProducer() {
  producer_.reset();
  state_ = State::kNoProducer;
  SW_ASSIGN(producer_, make_producer_(options_, lessons_, feed_.wakeup()));
  state_ = State::kConnecting;
  if (exactly_once_) exactly_once_->OnNewProducer();
  return Rewind();
}

absl::Status Delivery::Rewind() {
  SW_ASSIGN(const Position oldest, feed_.reader().Start());
  producer_->StartAfter(passed_ = gates_.StartAfter(oldest));
  trial_.reset();
  return absl::OkStatus();
}

absl::Status Delivery::CheckCluster(bool stopping) {
  const State before = std::exchange(state_, State::kConnecting);
  SW_TRY(producer_->CheckBrokers());
  if (before == State::kConnecting) {
    // The cluster may be a new one, or have come back empty.
    if (stopping && !has_reviewed_) return absl::DeadlineExceededError("stopping");
    if (!stopping) SW_TRY(ReviewTopics());
    last_progress_ = Uptime();
  }
  state_ = before == State::kConnecting ? State::kOnTrial : before;
  last_answer_ = Uptime();
  return absl::OkStatus();
}

// Creates what is missing. A closed topic gets its trial only when its time has come, and nothing
// is unconfirmed, since the producer must go back for it.
absl::Status Delivery::ReviewTopics() {
  SW_ASSIGN(const TopicList listed, producer_->ListTopics());
  SW_TRY(compacted_.Review(listed, *producer_));
  has_reviewed_ = true;
  std::vector<Topic> missing;
  for (const Topic& topic : options_.topics) {
    if (listed.contains(topic.name)) continue;
    if (options_.create_topics) {
      missing.push_back(topic);
    } else if (!topic.holds_back) {  // The broker might make it on first use, uncompacted.
      gates_.Close(topic.name, Cat("the topic ", options_.FullName(topic.name),
                                   " does not exist; create it with cleanup.policy=compact, and "
                                   "grant this client Write on it"));
    }
  }
  if (!missing.empty()) SW_TRY(CreateTopics(missing));
  const bool idle = producer_->sent() == passed_ && (!exactly_once_ || exactly_once_->idle());
  if (Uptime() < next_review_ || !idle) return absl::OkStatus();
  for (const std::string& topic : gates_.ClosedTopics()) {
    const auto found = listed.find(topic);
    if (found != listed.end() && found->second.leaderless_partitions == 0)
      gates_.OpenOnTrial(topic);
  }
  PlanReview();
  return Rewind();
}

void Delivery::PlanReview() {
  if (gates_.AnyClosed())
    review_pause_ = std::clamp(2 * review_pause_, kFirstReviewAfter, kReviewEvery);
  next_review_ = Uptime() + (gates_.AnyClosed() ? review_pause_ : kReviewEvery);
}

absl::Status Delivery::CreateTopics(const std::vector<Topic>& missing) {
  const absl::StatusOr<Creations> creations = producer_->CreateTopics(missing);
  if (!creations.ok()) {
    if (++failed_creations_ < kCreationTries) return creations.status();
    // Some brokers cannot be asked to create a topic, and make one on first use.
    if (std::exchange(lessons_.broker_creates_topics, true)) return absl::OkStatus();
    log::Warning("Kafka: ", creations.status().message(),
                 "; carrying on with the topics that exist");
    return MakeProducer();
  }
  failed_creations_ = 0;
  bool made = false;
  bool refused = false;
  for (const auto& [topic, outcome] : *creations) {
    if (outcome.ok() && !gates_.IsClosed(topic) && options_.Find(topic)->holds_back) made = true;
    if (outcome.ok()) {
      review_pause_ = {};
      compacted_.OnCreated(topic, *producer_);
    }
    if (outcome.ok() || absl::IsAlreadyExists(outcome)) continue;
    // It gets no event meanwhile, or the broker might make it with other settings.
    refused = refused || !gates_.IsClosed(topic);
    gates_.Close(topic, Cat(outcome.message()));
  }
  // The old producer remembers the old topics, and may hold events for one that is closed now.
  const bool in_use = feed_.cursor() > 0 || producer_->sent() > 0;
  return (made || refused) && in_use ? MakeProducer() : absl::OkStatus();
}

absl::Status Delivery::Pump(bool stopping) {
  const absl::Status polled = producer_->Poll();
  compacted_.NoteEnds(*producer_);
  if (trial_ && producer_->confirmed() >= *trial_) {
    gates_.PassTrial(trial_topic_);
    trial_.reset();
    review_pause_ = {};
  }
  bool idle = producer_->sent() == producer_->confirmed();
  if (exactly_once_) {
    SW_TRY(polled);
    // Kafka's copy of the cursor is filed under that topic.
    if (gates_.IsClosed("server")) {
      state_ = State::kConnecting;
      return absl::DeadlineExceededError(feed_.concerns().Get()["server"].text);
    }
    if (!exactly_once_->joined()) {
      if (stopping) return absl::DeadlineExceededError("stopping");
      SW_TRY(exactly_once_->Join(producer_->transactions(), gates_));
      SW_TRY(Rewind());
    }
    SW_ASSIGN(idle,
              exactly_once_->Commit(producer_->transactions(), producer_->confirmed(), gates_));
  }
  if (idle || !exactly_once_) MoveCursor(producer_->confirmed());
  SW_TRY(polled);
  if (Uptime() >= next_review_ && !stopping) {
    if (idle) {
      state_ = State::kConnecting;  // The next round looks at the cluster.
      feed_.wakeup().Notify();
      return absl::OkStatus();
    }
    // Only a closed topic is worth a pause in sending. A transaction ends by itself.
    if (gates_.AnyClosed() && !exactly_once_) return absl::OkStatus();
  }
  if (!exactly_once_) return SendThrough(feed_.end());
  SW_ASSIGN(const Position last,
            exactly_once_->Begin(producer_->transactions(), producer_->confirmed(), feed_.end()));
  if (last == producer_->confirmed() && !exactly_once_->idle()) feed_.wakeup().Notify();
  return SendThrough(last);
}

void Delivery::MoveCursor(Position to) {
  const bool moved = std::exchange(passed_, to) != to;
  if (!moved && to < feed_.end()) return;
  state_ = State::kFlowing;
  last_progress_ = Uptime();
  if (!moved) return;
  Count(Counter::kEventsDelivered, std::max<Position>(0, to - feed_.cursor()));
  gates_.Advance(to);
  last_answer_ = last_progress_;
  feed_.refusals().ForgetThrough(to);
  arrived_.erase(arrived_.begin(), arrived_.upper_bound(to));
}

absl::Status Delivery::SendThrough(Position last) {
  const Position from = producer_->sent();
  last = std::min(last, producer_->confirmed() + kMostInOneRound);
  SW_TRY(feed_.Scan(from,
                    [&](const Record& record) { return record.position <= last && Send(record); }));
  // No answer will come for what was passed over.
  if (producer_->sent() > from && producer_->sent() == producer_->confirmed())
    feed_.wakeup().Notify();
  return absl::OkStatus();
}

bool Delivery::Send(const Record& record) {
  if (trial_ || !compacted_.Passes(record)) return false;
  if (!gates_.Admit(record) || arrived_.contains(record.position)) {
    producer_->Skip();
    return true;
  }
  outputs::Refusals& refusals = feed_.refusals();
  if (!refusals.Has(record.position)) {
    const bool on_trial = gates_.IsOnTrial(record.topic);
    if (on_trial && producer_->sent() != producer_->confirmed()) return false;
    if (producer_->Send(record, compacted_.PartitionFor(record))) {
      if (!on_trial) return true;
      trial_ = record.position;
      trial_topic_ = record.topic;
      last_progress_ = Uptime();
      return false;
    }
    const auto reason = producer_->TakeOwnRefusal();
    if (!reason) return false;
    refusals.Add(record.position, *reason);
  }
  if (!refusals.MayPass(record)) return false;
  producer_->Skip();
  return true;
}

// The broker refuses a batch as a whole. So batches shrink until each refused event has gone alone.
bool Delivery::LearnFromRefusal() {
  const std::vector<Producer::Refused>& refused = producer_->refused();
  std::size_t doubtful_bytes = 0;
  for (const Producer::Refused& one : refused) {
    if (refused.size() == 1 || one.bytes >= lessons_.batch_bytes.value_or(SIZE_MAX)) {
      feed_.refusals().Add(one.position, one.reason);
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

}  // namespace shardwire::kafka
