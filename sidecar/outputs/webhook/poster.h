// Posts events to one target.
#pragma once

#include "outputs/webhook/target.h"
#include "transfer/web_client.h"

namespace shardwire::webhook {

class Poster final : public owed::Way<Record> {
 public:
  explicit Poster(Target target);

  std::optional<owed::Receipt> Send(const Record& event, Instant now) override;
  owed::Terms Terms() const override;
  // Posts an event that is about nobody, and waits for the answer.
  owed::Receipt SendSample();

 private:
  transfer::WebRequest RequestFor(std::string_view event, Instant now) const;

  const Target target_;
  transfer::WebClient client_;
};

}  // namespace shardwire::webhook
