// One message to one player, whichever way it goes.
#pragma once

#include "notify/book.h"
#include "notify/warnings.h"

namespace shardwire::notify {

struct Letter {
  // Such a one only checks the way's login, and sends nothing.
  bool is_check() const { return to.name.empty(); }

  Destination to;
  std::string id;       // The same on every try.
  std::string subject;  // With no text of a player.
  std::string opening;
  std::vector<Warning> warnings;
  std::int64_t more = 0;
  std::string closing;  // How to stop these messages.
};

// `headline` is that of the most urgent news.
Letter WarningLetter(const Account& account, const Subscriber& subscriber,
                     const std::string& headline, std::vector<Warning> warnings, std::int64_t more);
Letter CodeLetter(const Account& account, const Subscriber& subscriber, Instant now);
Letter FarewellLetter(const Account& account, const Subscriber& subscriber,
                      const Farewell& farewell);
Letter SampleLetter(Destination to);

}  // namespace shardwire::notify
