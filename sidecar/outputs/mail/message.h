// A letter as the text of a mail.
#pragma once

#include "config/settings.h"
#include "notify/letter.h"

namespace shardwire::mail {

struct Sender {
  // From "name@example.org", or "A Name <name@example.org>".
  static std::optional<Sender> Of(const config::Settings::Mail& settings);

  std::string name;
  std::string mailbox;
};

// What the player reads.
std::string BodyOf(const notify::Letter& letter, Instant now);
// With its headers, in ASCII, and in short lines that end in CRLF.
std::string MessageOf(const notify::Letter& letter, const Sender& from, Instant now);

}  // namespace shardwire::mail
