// Two model websites beside the sidecar, one for each rule, with their faults and what is demanded
// of their mails.

#pragma once

#include <array>

#include "outputs/owed/event_courier.h"
#include "pipeline/model_links.h"
#include "pipeline/model_site.h"

namespace shardwire::pipeline {

inline watch::AlertKey AlertKeyOf(int serial, const ModelShard::Thing& thing) {
  return {thing.acct, Symbol(serial % 2 == 0 ? "house-decay" : "vendor-dismissal"),
          FormatSerial(serial)};
}

class ModelWeb {
 public:
  ModelWeb(ModelLinks& links, simulate::Dice& dice)
      : links_(links),
        dice_(dice),
        sites_{{{ModelSite::Rule::kReleased, dice}, {ModelSite::Rule::kWithCreated, dice}}} {}

  std::int64_t mails() const { return sites_[0].mails + sites_[1].mails; }

  void Attach(outputs::Outputs& outputs, const store::Journal& journal, Clock& clock) {
    followers_.clear();
    for (ModelSite& site : sites_) {
      const std::string name = Cat(followers_.size());
      outputs::Follower* follower =
          outputs.Add({"webhook", name, "", outputs::Follower::Claim::kOwes}, journal, clock)
              .value();
      follower->Attach(std::make_unique<owed::EventCourier>(
          follower->identity().key(),
          owed::Wants{{"account.notice", "account.removed", "account.erased"}},
          std::make_unique<ModelSite::Line>(site), follower->feed(), clock, dice_.Roll()));
      followers_.push_back(follower);
    }
  }

  void InjectFault() {
    if (dice_.OneIn(4)) return Heal();
    const auto flip = [](bool& fault) { fault = !fault; };
    ModelSite& site = sites_.at(dice_.Between(0, 1));
    flip(*dice_.Pick(std::array{&site.down, &site.mail_down, &site.refuses_removals,
                                &site.loses_answers, &stalled_}));
  }

  void Heal() {
    stalled_ = false;
    for (ModelSite& site : sites_)
      site.down = site.mail_down = site.refuses_removals = site.loses_answers = false;
  }

  void Step() {
    for (outputs::Follower* follower : followers_) {
      for (int round = 0; round < 3 && !stalled_; ++round) {
        const absl::Status status = follower->Step();
        Require(status.ok(), "a courier failed: ", status.message());
      }
    }
  }

  bool IsPaid(Position end) const {
    return std::ranges::all_of(
        followers_, [end](outputs::Follower* one) { return one->feed().settled() == end; });
  }

  // A player asks for a code in the game, and types it in at a website. `step` turns the sidecar.
  void LinkSomebody(ModelShard& shard, intake::Loop& loop, intake::DataFolder& data,
                    absl::FunctionRef<void()> step) {
    const std::string acct = dice_.OneIn(4) ? "brina" : "aldric";
    const std::string key = Cat(shard.name, "/", acct);
    const Instant person = shard.accounts.at(acct);
    ModelSite& site = sites_.at(dice_.Between(0, 1));
    // Most new owners never come to the website, so the old link stays until it is removed.
    const bool stays =
        site.users.contains(key) && (site.users.at(key).person == person || !dice_.OneIn(20));
    if (!shard.reliable || site.down || site.mail_down || stays) return;
    const std::string hash = shard.IssueLinkCode(acct);
    step();
    std::optional<watch::LinkedAccount> link;
    loop.Amend([&](watch::Processor& processor, EventLog&) {
      link = processor.RedeemLinkCode(hash, Instant());
    });
    step();
    if (!link || !loop.pause_reason().empty()) return;
    Require(link->created == person, "the link's answer names another owner");
    std::string latest;
    if (const watch::Notice* notice = data.state.Shard(shard.name).notices.Find(acct);
        notice != nullptr && notice->position != 0)
      data.reader
          .ReadOne(notice->position, [&latest](const Record& record) { latest = record.event; })
          .IgnoreError();
    site.Link(key, person, link->created, latest);
  }

  // For each event, in the journal's order. News must be true of the game as of the latest frame.
  void CheckNewsIsTrue(const watch::Fact& fact, std::string_view text) {
    const ModelShard* const shard = ReliableShard(fact.shard);
    if (shard == nullptr) return;
    if (fact.data.Has("mark")) latest_marks_[shard->name] = fact.data.Text("mark");
    if (fact.type != watch::Fact::Type::kNotice || !fact.data.Has("newsAt") ||
        !news_.insert(Cat(fact.shard, fact.data.Text("acct"), fact.data.Text("newsAt"))).second)
      return;
    const ModelShard::Moment& game = shard->moments.at(latest_marks_.at(shard->name));
    for (const simdjson::dom::element element : fact.data.Items("items")) {
      const Fields item(element);
      if (item.Text("newsAt") != fact.data.Text("newsAt") || item.Has("outcome")) continue;
      const auto thing = game.things.find(static_cast<int>(*ParseSerial(item.Text("serial"))));
      Require(thing != game.things.end() && thing->second.owner == item.Time("ownerName") &&
                  (item.Has("dueAt") ? item.Time("dueAt") == thing->second.ends_at
                                     : thing->second.ends_at - game.now <= std::chrono::hours(48)),
              "news was false when it went out: ", text);
    }
  }

  // After healing. Damage can destroy a removal, and only the new rule needs none.
  void CheckMails(watch::State& state, bool damaged) const {
    for (const ModelSite& site : sites_) {
      const bool is_new = site.rule == ModelSite::Rule::kWithCreated;
      if ((is_new || !damaged) && !site.sent_to_strangers.empty())
        Require(
            false, is_new ? "new" : "released",
            " rule: a mail went to another owner of the name: ", site.sent_to_strangers.front());
      for (const auto& [key, person] : site.unlinked) {
        Require(!is_new || ReliableShard(key.substr(0, key.find('/')))->ever_ended.contains(person),
                key, " was unlinked, and never deleted");
      }
      for (const auto& [key, user] : site.users)
        CheckAllIsTold(state, key.substr(0, key.find('/')), user);
    }
  }

 private:
  const ModelShard* ReliableShard(std::string_view name) const {
    for (const ModelLinks::Link& link : links_.links) {
      if (link.shard.name == name && link.shard.reliable) return &link.shard;
    }
    return nullptr;
  }

  void CheckAllIsTold(watch::State& state, const std::string& name,
                      const ModelSite::User& user) const {
    const ModelShard& shard = *ReliableShard(name);
    for (const auto& [serial, thing] : shard.things) {
      const std::string level = shard.LevelOf(serial);
      if (thing.owner != user.person || level.empty()) continue;
      const watch::AlertKey key = AlertKeyOf(serial, thing);
      const std::string id = state.Shard(name).alerts.Find(key)->id.Text(name, key.rule);
      // A step back to a milder level is no news.
      Require(user.told.contains(Cat(id, " ", level)) ||
                  user.told.contains(Cat(id, serial % 2 == 0 ? " IDOC" : " 24h")),
              name, " ", serial, " is at ", level, ", and its owner was never told of ", id);
    }
  }

  ModelLinks& links_;
  simulate::Dice& dice_;
  std::array<ModelSite, 2> sites_;
  std::vector<outputs::Follower*> followers_;
  bool stalled_ = false;  // The couriers' threads get no time, so retention can pass them.
  std::map<std::string, std::string> latest_marks_;
  std::set<std::string> news_;
};

}  // namespace shardwire::pipeline
