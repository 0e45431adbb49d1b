#include "pipeline/ways.h"

#include "base/status.h"
#include "outputs/discord/bot.h"
#include "outputs/mail/mailer.h"

namespace shardwire::pipeline {

absl::StatusOr<WayToPlayers> WayFor(notify::Channel channel, const config::Settings& settings) {
  if (channel == notify::Channel::kMail) {
    if (settings.mail.url.empty()) return nullptr;
    return mail::Mailer::From(settings.mail);
  }
  if (settings.discord.token.empty()) return nullptr;
  return discord::Bot::From(settings.discord);
}

}  // namespace shardwire::pipeline
