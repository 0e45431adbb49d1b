#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace shardwire::api {

// Lets another thread run a short job on the intake thread, between its commits.
class Mailbox {
 public:
  // `wake` makes the intake thread call Serve soon.
  explicit Mailbox(std::function<void()> wake) : wake_(std::move(wake)) {}

  // Waits for the job's result. Fails where the intake thread is stuck, as on a disk that hangs.
  absl::Status Call(absl::FunctionRef<absl::Status()> job);
  template <typename T>
  absl::StatusOr<T> Ask(absl::FunctionRef<absl::StatusOr<T>()> job) {
    absl::StatusOr<T> answer;
    const absl::Status status = Call([&] { return (answer = job()).status(); });
    return status.ok() ? answer : status;
  }
  // Does not wait. The job runs before any that is called later.
  void Post(std::function<void()> job);
  bool Serve();  // Returns whether it answered anybody.

 private:
  struct Letter {
    absl::FunctionRef<absl::Status()> job;
    absl::Status result;
    bool answered = false;
  };

  std::function<void()> wake_;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::deque<Letter*> letters_;
  std::deque<std::function<void()>> posted_;
};

}  // namespace shardwire::api
