// One post at a time to one target, in steps, so that its thread can stop at any moment.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "outputs/owed/courier.h"
#include "outputs/webhook/target.h"

namespace shardwire::webhook {

class Poster final : public owed::Way {
 public:
  explicit Poster(Target target);
  ~Poster() override;

  std::optional<owed::Receipt> Send(const Record& event, Instant now) override;
  // Posts an event that is about nobody, and waits for the answer.
  owed::Receipt SendSample();
  // The start of the last answer.
  const std::string& answer() const;

  owed::Courier::Terms Terms() const;

 private:
  struct Transfer;

  void Begin(std::string_view event, Instant now);
  std::optional<owed::Receipt> Await();

  const Target target_;
  std::unique_ptr<Transfer> transfer_;
};

}  // namespace shardwire::webhook
