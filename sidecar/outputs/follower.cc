#include "outputs/follower.h"

#include "base/status.h"

namespace shardwire::outputs {
namespace {

constexpr std::chrono::seconds kRetryAfter(1);
constexpr std::chrono::seconds kDrainFor(2);

}  // namespace

Follower::Follower(Identity identity, store::Reader reader, store::OutputCursor cursor,
                   Position oldest, Position end, Clock& clock)
    : identity_(std::move(identity)),
      clock_(clock),
      feed_(std::move(reader), std::move(cursor), oldest, end),
      trouble_(identity_.claim == Claim::kOwes ? "" : Cat("connecting to ", identity_.goal)) {}

std::string Follower::trouble() {
  if (std::string whole = trouble_.Get(); !whole.empty()) return whole;
  for (const auto& [part, concern] : feed_.concerns().Get()) {
    if (concern.holds_back) return concern.text;
  }
  return {};
}

Health Follower::health() {
  const Position settled = feed_.settled();
  Health health = feed_.reported().value_or(Health{.backlog = feed_.end() - settled});
  health.kind = identity_.kind;
  health.name = identity_.name;
  health.settled = settled;
  if (std::string own = trouble(); !own.empty()) {
    health.trouble = std::move(own);
    health.cure = "put that right; events wait in the journal meanwhile";
  }
  for (const auto& [part, concern] : feed_.concerns().Get())
    health.warnings.push_back(concern.text);
  return health;
}

void Follower::Start() { thread_ = std::thread(&Follower::Run, this); }

void Follower::RequestStop() {
  stopping_ = true;
  feed_.wakeup().Notify();
}

void Follower::Join() {
  RequestStop();
  if (thread_.joinable()) thread_.join();
}

void Follower::Run() {
  Millis retry_at{};
  Millis stop_at = Millis::max();
  for (Millis now = clock_.Read().uptime; now < stop_at; now = clock_.Read().uptime) {
    if (stopping_) {
      if (feed_.settled() == feed_.end() || now < retry_at) break;
      stop_at = std::min(stop_at, now + kDrainFor);
    }
    if (now >= retry_at) {
      const absl::Status status = Step();
      if (IsFatal(status)) break;
      if (!status.ok()) retry_at = clock_.Read().uptime + kRetryAfter;
    }
    const Millis wanted = std::max(output_->NextRoundAt(), retry_at) - clock_.Read().uptime;
    feed_.wakeup().Wait(stopping_ ? Millis(20) : std::min<Millis>(wanted, kRetryAfter));
  }
  output_.reset();
}

absl::Status Follower::Step() {
  const absl::StatusOr<Output::Progress> health = output_->Deliver(stopping_);
  if (absl::IsOutOfRange(health.status()) && !identity_.holds_back()) return SkipToOldest();
  if (IsFatal(health.status())) {
    fatal_.Exchange(health.status()).IgnoreError();
  } else if (!stopping_) {
    Report(health);
  }
  return health.status();
}

absl::Status Follower::SkipToOldest() {
  SW_ASSIGN(const Position start, feed_.reader().Start());
  failures_.Warning(identity_.title(), ": it fell behind the journal's retention, and has missed ",
                    start - feed_.cursor(), " events");
  feed_.Confirm(start);
  feed_.wakeup().Notify();
  return absl::OkStatus();
}

void Follower::Report(const absl::StatusOr<Output::Progress>& health) {
  if (health.ok() && *health == Output::Progress::kOnTrial) return;
  const std::string before = trouble_.Exchange(std::string(health.status().message()));
  if (!health.ok()) {
    failures_.Warning(identity_.title(), ": ", health.status().message(),
                      "; events wait in the journal");
  } else if (!before.empty()) {
    recoveries_.Write(log::Level::kInfo, identity_.title(), ": delivering to ", identity_.goal);
  }
}

}  // namespace shardwire::outputs
