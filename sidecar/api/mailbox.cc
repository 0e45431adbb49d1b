#include "api/mailbox.h"

#include "base/status.h"

namespace shardwire::api {

absl::Status Mailbox::Call(absl::FunctionRef<absl::Status()> job) {
  constexpr std::chrono::seconds kPatience(3);
  Letter letter{job};
  std::unique_lock lock(mutex_);
  letters_.push_back(&letter);
  wake_();
  if (answered_.wait_for(lock, kPatience, [&letter] { return letter.answered; }))
    return letter.result;
  std::erase(letters_, &letter);
  return Failure("the sidecar is busy or stopping; try again");
}

void Mailbox::Post(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  posted_.push_back(std::move(job));
  wake_();
}

// Jobs run under the lock, so a caller cannot give up on one that has begun.
bool Mailbox::Serve() {
  const std::lock_guard lock(mutex_);
  for (; !posted_.empty(); posted_.pop_front()) posted_.front()();
  if (letters_.empty()) return false;
  for (Letter* letter : letters_) {
    letter->result = letter->job();
    letter->answered = true;
  }
  letters_.clear();
  answered_.notify_all();
  return true;
}

}  // namespace shardwire::api
