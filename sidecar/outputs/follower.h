// The loop that every output runs in, on a thread of its own: deliver, wait for more, try again
// after a failure, and tell the operator how it goes.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "base/log.h"
#include "os/clock.h"
#include "outputs/feed.h"
#include "outputs/output.h"

namespace shardwire::outputs {

class Follower {
 public:
  // What keeps the events that an output has yet to deliver.
  enum class Claim {
    kNone,       // It can miss events.
    kHoldsBack,  // Retention, and at last intake, wait for it.
    kOwes,       // Retention sets aside what it owes to accounts.
  };
  struct Identity {
    std::string kind;
    std::string name;  // Where there can be several of its kind.
    std::string goal;  // For messages: where the events go.
    Claim claim = Claim::kNone;
    bool takes_notices = false;  // As events, and every one that stands.

    // Its cursor is stored under this.
    std::string key() const { return name.empty() ? kind : Cat(kind, ".", name); }
    std::string title() const {
      return !name.empty() ? Cat(kind, " ", name) : kind == "kafka" ? "Kafka" : kind;
    }
    bool holds_back() const { return claim == Claim::kHoldsBack; }
  };

  Follower(Identity identity, store::Reader reader, store::OutputCursor cursor, Position oldest,
           Position end, Clock& clock);
  ~Follower() { Join(); }

  // `output` was made with this follower's feed.
  void Attach(std::unique_ptr<Output> output) { output_ = std::move(output); }
  // One round. Start makes a thread that calls it; without Start, the caller does.
  absl::Status Step();
  void Start();
  // An output that works gets a few seconds to take the rest.
  void RequestStop();
  void Join();

  // Any thread may call these.
  const Identity& identity() const { return identity_; }
  Feed& feed() { return feed_; }
  std::string trouble();  // Empty where all is well.
  Health health();
  // Not ok once it has ended for good: the journal is damaged, or a rival has taken over.
  absl::Status fatal() const { return fatal_.Get(); }

 private:
  void Run();
  absl::Status SkipToOldest();
  void Report(const absl::StatusOr<Output::Progress>& health);

  const Identity identity_;
  Clock& clock_;
  Feed feed_;
  std::unique_ptr<Output> output_;
  log::Throttle failures_{2};
  log::Throttle recoveries_{2};
  std::atomic<bool> stopping_ = false;
  Shared<std::string> trouble_;
  Shared<absl::Status> fatal_;
  std::thread thread_;
};

}  // namespace shardwire::outputs
