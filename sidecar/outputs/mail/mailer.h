// Sends letters through one SMTP server.
#pragma once

#include "config/settings.h"
#include "outputs/mail/message.h"
#include "outputs/mail/reply.h"
#include "transfer/transfer.h"

namespace shardwire::mail {

class Mailer final : public owed::Way<notify::Letter> {
 public:
  // Checks the settings, and reads their secret.
  static absl::StatusOr<std::unique_ptr<Mailer>> From(const config::Settings::Mail& settings);

  std::optional<owed::Receipt> Send(const notify::Letter& letter, Instant now) override;
  owed::Terms Terms() const override;

 private:
  static std::size_t OnRead(char* bytes, std::size_t one, std::size_t size, void* self);
  static int OnLine(CURL* easy, curl_infotype type, char* bytes, std::size_t size, void* self);
  void Connect();

  std::string url_;
  bool is_local_ = false;
  Sender from_;
  std::string user_;
  std::string password_;
  std::string unsent_;
  Exchange exchange_;
  Millis used_at_{};
  std::optional<transfer::Transfer> transfer_;
};

}  // namespace shardwire::mail
