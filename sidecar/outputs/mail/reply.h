// What a mail server's answer means.
#pragma once

#include <curl/curl.h>

#include "outputs/owed/way.h"

namespace shardwire::mail {

// How far a conversation with the server came.
struct Exchange {
  enum class Stage { kLogin, kSender, kRecipient, kMessage };

  // Takes each line that we send, and each that the server sends.
  void OnCommand(std::string_view line);
  void OnReply(std::string_view line);

  Stage stage = Stage::kLogin;
  std::string refusal;  // The first since the stage began, with all its lines.
  bool is_over = false;
};

owed::Receipt JudgeExchange(CURLcode code, const Exchange& exchange, const std::string& sender,
                            const std::string& recipient);

}  // namespace shardwire::mail
