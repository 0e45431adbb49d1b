// A website that follows the contract's rule, and whose mails are checked as they are sent. It
// shares no code with the sidecar's notices.

#pragma once

#include <map>
#include <set>

#include "json/fields.h"
#include "outputs/owed/way.h"
#include "pipeline/model_shard.h"
#include "pipeline/rig.h"

namespace shardwire::pipeline {

class ModelSite {
 public:
  enum class Rule { kReleased, kWithCreated };
  struct User {
    Instant person;                  // Who it really is. The rule never reads this.
    std::optional<Instant> created;  // From the answer to the link code.
    std::optional<Instant> news_at;
    std::set<std::string> told;  // Each alert's id and level.
  };

  // The sidecar's side of the connection.
  class Line final : public owed::Way<Record> {
   public:
    explicit Line(ModelSite& site) : site_(site) {}
    std::optional<owed::Receipt> Send(const Record& event, Instant /*now*/) override {
      return site_.dice_.OneIn(4) ? std::nullopt : std::optional(site_.Receive(event));
    }

   private:
    ModelSite& site_;
  };

  ModelSite(Rule site_rule, simulate::Dice& dice) : rule(site_rule), dice_(dice) {}

  const Rule rule;
  bool down = false;
  bool mail_down = false;
  bool refuses_removals = false;
  bool loses_answers = false;
  std::map<std::string, User> users;  // By <shard>/<acct>.
  std::vector<std::pair<std::string, Instant>> unlinked;
  std::int64_t mails = 0;
  std::vector<std::string> sent_to_strangers;

  // `notice` is the account's latest, or empty.
  void Link(const std::string& key, Instant person, std::optional<Instant> created,
            std::string_view notice) {
    users[key] = {person, created};
    if (!notice.empty()) TakeNotice(key, DataOf(notice), notice);
  }

 private:
  using Receipt = owed::Receipt;

  Fields DataOf(std::string_view event) {
    return Fields(parser_.parse(event.data(), event.size()).value()).Object("data");
  }

  Receipt Receive(const Record& event) {
    if (down) return {Receipt::Verdict::kLater, Receipt::Fault::kUnreachable, {}, "down"};
    const Fields data = DataOf(event.event);
    const std::string key = Cat(event.shard(), "/", data.Text("acct"));
    const bool done = data.Text("kind") == "account.notice" ? TakeNotice(key, data, event.event)
                                                            : TakeRemoval(key, data);
    if (!done) return {Receipt::Verdict::kLater, Receipt::Fault::kRefused, {}, "500"};
    if (loses_answers && dice_.OneIn(2))
      return {Receipt::Verdict::kLater, Receipt::Fault::kNoAnswer, {}, "slow"};
    return {};
  }

  bool IsOfEarlierOwner(const User& user, const Fields& data) const {
    return rule == Rule::kWithCreated && data.Has("acctCreated") &&
           data.Time("acctCreated") < user.created;
  }

  void Unlink(const std::string& key) {
    unlinked.emplace_back(key, users.at(key).person);
    users.erase(key);
  }

  bool TakeRemoval(const std::string& key, const Fields& data) {
    if (refuses_removals) return false;
    if (users.contains(key) && !IsOfEarlierOwner(users.at(key), data)) Unlink(key);
    return true;
  }

  bool TakeNotice(const std::string& key, const Fields& data, std::string_view text) {
    if (!users.contains(key) || IsOfEarlierOwner(users.at(key), data)) return true;
    User& user = users.at(key);
    if (rule == Rule::kWithCreated && data.Time("acctCreated") > user.created) {
      Unlink(key);
      return true;
    }
    if (data.Time("newsAt") <= user.news_at) return true;
    if (mail_down) return false;
    user.news_at = data.Time("newsAt");
    ++mails;
    for (const simdjson::dom::element element : data.Items("items")) {
      const Fields item(element);
      if (item.Time("ownerName") != user.person) sent_to_strangers.emplace_back(text);
      if (item.Has("newsAt") && !item.Has("doubtful"))
        user.told.insert(Cat(item.Text("alertId"), " ", item.Text("level")));
    }
    return true;
  }

  simulate::Dice& dice_;
  simdjson::dom::parser parser_;
};

}  // namespace shardwire::pipeline
