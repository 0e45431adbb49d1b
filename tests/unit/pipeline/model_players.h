// Players who subscribe in the game, their two kinds of inbox, and what is demanded of the
// messages.

#pragma once

#include <array>

#include "outputs/owed/letter_courier.h"
#include "pipeline/model_web.h"

namespace shardwire::pipeline {

class ModelPlayers {
 public:
  ModelPlayers(ModelLinks& links, simulate::Dice& dice) : links_(links), dice_(dice) {}

  std::int64_t messages = 0;

  void Attach(outputs::Outputs& outputs, intake::DataFolder& data, Clock& clock) {
    followers_.clear();
    for (const notify::Channel channel : notify::kChannels) {
      outputs::Follower* follower =
          outputs
              .Add({NameOf(channel), "", "", outputs::Follower::Claim::kOwes}, *data.journal, clock)
              .value();
      follower->Attach(std::make_unique<owed::LetterCourier>(
          owed::LetterCourier::Sources{channel, data.book, data.state},
          std::make_unique<Server>(*this, channel), follower->feed(), clock, dice_.Roll()));
      followers_.push_back(follower);
      ++may_repeat_;  // The one in flight.
    }
  }

  void InjectFault() {
    if (dice_.OneIn(3)) return Heal();
    Faults& faults = faults_.at(dice_.Between(0, 1));
    bool& fault = *dice_.Pick(std::array{&faults.down, &faults.refuses, &faults.loses_answers});
    fault = !fault;
  }
  void Heal() { faults_ = {}; }
  // Damage can take a subscription away, or take back that it has ended.
  void OnDamage() { damaged_ = true; }

  void Step() {
    for (outputs::Follower* follower : followers_) {
      const absl::Status status = follower->Step();
      Require(status.ok(), "a courier failed: ", status.message());
    }
  }
  bool IsPaid() const {
    return std::ranges::all_of(followers_, [](auto* one) { return one->health().backlog == 0; });
  }

  // A player types the next of the commands. `step` turns the sidecar.
  void Act(ModelLinks::Link& link, absl::FunctionRef<void()> step) {
    if (!link.shard.reliable || link.peer == 0 || !link.shard.unacked.empty()) return;
    const std::string acct = dice_.OneIn(4) ? "brina" : "aldric";
    const Instant created = link.shard.accounts.at(acct);
    const std::string name = Cat(ToUnixMillis(created), "@", link.shard.name, ".example");
    Person& person = people_[name];
    person.shard = &link.shard;
    person.created = created;
    if (person.subscribed && !dice_.OneIn(10)) return;
    const bool ends = person.subscribed && dice_.OneIn(2);
    const std::string words = ends ? "off"
                              : !person.code.empty()
                                  ? std::exchange(person.code, "")
                                  : Cat(dice_.OneIn(2) ? "mail " : "discord ", name);
    link.answer.clear();
    links_.Inject(link, Cat(R"({"kind":"link.ask","id":1,"acct":")", acct, R"(","acctCreated":")",
                            FormatInstant(created), R"(","words":[")", words, "\"]}"));
    // Before the step, since what stands may go out in it.
    person.ever_typed_code = person.ever_typed_code || words.size() == 8;
    for (int turns = 0; link.answer.empty() && link.peer != 0; step())
      Require(++turns < 5000, "no answer came");
    if (link.answer.find("Done") == std::string::npos) return;
    person.subscribed = !ends;
    may_repeat_ += ends ? 0 : 1;  // What stands is sent anew.
    person.may_still_get = 1;     // The one in flight.
  }

  // After healing.
  void CheckMessages(watch::State& state) const {
    Require(damaged_ || repeats_ <= may_repeat_, repeats_, " messages came twice");
    for (const auto& [name, person] : people_) {
      const ModelShard& shard = *person.shard;
      if (damaged_ || !person.subscribed || shard.ever_ended.contains(person.created)) continue;
      for (const auto& [serial, thing] : shard.things) {
        if (thing.owner != person.created || shard.LevelOf(serial).empty()) continue;
        const watch::AlertKey key = AlertKeyOf(serial, thing);
        const watch::Alert& alert = *state.Shard(shard.name).alerts.Find(key);
        const auto told = person.told.find(alert.id.Text(shard.name, key.rule));
        Require(told != person.told.end() && told->second >= alert.news.told_at, name,
                " was never told the latest of ", serial);
      }
    }
  }

 private:
  struct Faults {
    bool down = false;
    bool refuses = false;
    bool loses_answers = false;
  };
  struct Person {
    const ModelShard* shard = nullptr;
    Instant created;
    std::string code;
    bool ever_typed_code = false;
    bool subscribed = false;
    int may_still_get = 1;
    std::map<std::string, Date> told;  // Each alert's latest news.
  };

  class Server final : public owed::Way<notify::Letter> {
   public:
    Server(ModelPlayers& players, notify::Channel channel) : players_(players), channel_(channel) {}

    std::optional<owed::Receipt> Send(const notify::Letter& letter, Instant /*now*/) override {
      const Faults& faults = players_.faults_.at(static_cast<int>(channel_));
      if (players_.dice_.OneIn(4)) return std::nullopt;
      if (faults.down) return owed::Receipt::Unanswered(false, "down");
      if (faults.refuses)
        return owed::Receipt{.verdict = owed::Receipt::Verdict::kLater, .why = "no"};
      if (!letter.is_check()) players_.Receive(letter);
      if (!faults.loses_answers || players_.dice_.OneIn(2)) return owed::Receipt();
      ++players_.may_repeat_;
      return owed::Receipt::Unanswered(true, "slow");
    }

   private:
    ModelPlayers& players_;
    const notify::Channel channel_;
  };

  void Receive(const notify::Letter& letter) {
    Person& person = people_.at(letter.to.name);
    if (const std::size_t at = letter.opening.find("\n[notify "); at != std::string::npos)
      person.code = letter.opening.substr(at + 9, 8);
    if (letter.warnings.empty()) return;
    ++messages;
    Require(person.ever_typed_code && (damaged_ || person.subscribed || person.may_still_get-- > 0),
            letter.to.name, " got a warning, and is not subscribed");
    bool has_news = false;
    for (const notify::Warning& warning : letter.warnings) {
      Require(warning.text.find(Cat("of ", ToUnixMillis(person.created))) != std::string::npos,
              letter.to.name, " was told of another's: ", warning.text);
      has_news = has_news || warning.news_at > person.told[warning.id];
      person.told[warning.id] = std::max(person.told[warning.id], warning.news_at);
    }
    repeats_ += has_news ? 0 : 1;
  }

  ModelLinks& links_;
  simulate::Dice& dice_;
  std::array<Faults, 2> faults_;
  std::map<std::string, Person> people_;  // By their addresses.
  std::vector<outputs::Follower*> followers_;
  bool damaged_ = false;
  std::int64_t repeats_ = 0;
  std::int64_t may_repeat_ = 0;
};

}  // namespace shardwire::pipeline
