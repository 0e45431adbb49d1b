// Sends letters as direct messages: finds the member, opens the channel, and posts.
#pragma once

#include "config/settings.h"
#include "notify/letter.h"
#include "outputs/owed/way.h"
#include "transfer/web_client.h"

namespace shardwire::discord {

class Bot final : public owed::Way<notify::Letter> {
 public:
  // Checks the settings, and reads their secret.
  static absl::StatusOr<std::unique_ptr<Bot>> From(const config::Settings::Discord& settings);
  explicit Bot(config::Settings::Discord settings);

  std::optional<owed::Receipt> Send(const notify::Letter& letter, Instant now) override;
  owed::Terms Terms() const override;

 private:
  // How far the letter has come.
  struct Progress {
    std::string user;
    std::string channel;
    Millis pause{};
  };

  transfer::WebRequest NextRequest(const notify::Letter& letter, Instant now) const;
  // Absent where another request follows.
  std::optional<owed::Receipt> Take(const notify::Letter& letter, const transfer::WebReply& reply);

  const config::Settings::Discord settings_;  // With the token itself.
  std::optional<Progress> progress_;
  Millis next_request_at_{};
  transfer::WebClient client_;
};

}  // namespace shardwire::discord
