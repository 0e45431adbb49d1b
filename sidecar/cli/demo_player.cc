#include "cli/demo_player.h"

#include <iostream>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "outputs/mail/message.h"
#include "simulate/actor.h"

namespace shardwire::cli {
namespace {

std::string Quoted(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += Cat("  | ", line, "\n");
  return text;
}

}  // namespace

class DemoPlayer::Inbox final : public owed::Way<notify::Letter> {
 public:
  explicit Inbox(DemoPlayer& player) : player_(player) {}

  std::optional<owed::Receipt> Send(const notify::Letter& letter, Instant /*now*/) override {
    if (!letter.is_check()) player_.letters_.With([&](auto& all) { all.push_back(letter); });
    return owed::Receipt();
  }

 private:
  DemoPlayer& player_;
};

pipeline::WayToPlayers DemoPlayer::Mailbox() { return std::make_unique<Inbox>(*this); }

void DemoPlayer::Type(simulate::LinkClient& link, const std::vector<std::string>& words) {
  story_ +=
      Cat(simulate::kCharacters.at(player_), " types: [notify ", absl::StrJoin(words, " "), "\n");
  link.Ask(simulate::kCharacters.at(player_), words);
}

void DemoPlayer::Step(simulate::LinkClient& link, Instant shard_time) {
  const std::string name(simulate::kCharacters.at(player_));
  const std::optional<std::vector<std::string>> answer = link.TakeAnswer();
  if (stage_ == Stage::kEntering) {
    link.Ask(name, {});
    stage_ = Stage::kAwaitsGreeting;
  } else if (answer && stage_ != Stage::kAwaitsGreeting) {
    story_ += Quoted(*answer);
  } else if (answer && (answer->empty() || absl::StrContains(answer->front(), "condemned"))) {
    // On a real shard, entering the world would have cured that.
    player_ = (player_ + 1) % simulate::kCharacters.size();
    stage_ = Stage::kEntering;
  } else if (answer) {
    story_ = Cat("\n", name, " enters the world, and reads:\n", Quoted(*answer));
    Type(link, {"mail", LowerCase(name) + "@example.org"});
    stage_ = Stage::kAwaitsCode;
  }
  for (const notify::Letter& letter : letters_.Exchange({})) {
    if (stage_ == Stage::kAwaitsCode) {
      const std::size_t code = letter.opening.find_first_of("0123456789");
      Type(link, {letter.opening.substr(code, 8)});
      stage_ = Stage::kAwaitsMail;
    } else if (std::exchange(stage_, Stage::kDone) == Stage::kAwaitsMail) {
      const std::string mail =
          Cat("Subject: ", letter.subject, "\n\n", mail::BodyOf(letter, shard_time));
      std::cerr << Cat(story_, name, " gets this mail, which goes nowhere in the demo:\n",
                       Quoted(absl::StrSplit(absl::StripSuffix(mail, "\n"), '\n')), "\n");
    }
  }
}

}  // namespace shardwire::cli
