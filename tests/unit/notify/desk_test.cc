// The limits on codes and the ends of a subscription, as docs/warnings.md gives them.
#include "notify/desk.h"

#include <gmock/gmock.h>

#include "catalog/catalog.h"

namespace shardwire::notify {
namespace {

using namespace std::chrono_literals;

class Desk : public testing::Test {
 protected:
  Desk() { book_.Offer(Channel::kMail); }

  void Type(const std::vector<std::string>& words, const std::string& acct = "aldric") {
    Answer({.acct = acct, .words = words, .command = "[notify"}, state_, state_.Shard("britannia"),
           processor_, book_, now_);
  }
  Subscriber Known(const std::string& acct = "aldric") const {
    return book_.Find({"britannia", acct}).value_or(Subscriber());
  }
  // The code that goes to that address, or "". It stands in for the courier.
  std::string CodeFor(const std::string& address, const std::string& acct = "aldric") {
    Type({"mail", address}, acct);
    const std::optional<Code> code = Known(acct).code;
    if (!code || code->sent || code->to.name != address) return "";
    book_.EditKnown({"britannia", acct}, now_, [](Subscriber& one) { one.code->sent = true; });
    return code->digits;
  }

  Instant now_ = FromUnixMillis(1'788'220'800'000);
  watch::State state_{{}, catalog::Catalog::Load({}).value().things()};
  EventLog log_{{.epoch = 1}};
  watch::Processor processor_{state_, log_, nullptr, {}};
  Book book_;
};

TEST_F(Desk, ACodeIsGoodFor30Minutes) {
  for (const auto age : {31min, 29min}) {
    const std::string code = CodeFor("a@example.org");
    EXPECT_EQ(code.size(), 8U);
    now_ += age;
    Type({code});
    EXPECT_EQ(Known().subscription.has_value(), age < 30min);
  }
}

TEST_F(Desk, ACodeIsGoodForFiveTries) {
  for (const int wrong_tries : {5, 4}) {
    const std::string code = CodeFor("a@example.org");
    for (int i = 0; i < wrong_tries; ++i) Type({code == "11111111" ? "22222222" : "11111111"});
    Type({code});
    EXPECT_EQ(Known().subscription.has_value(), wrong_tries < 5);
    now_ += 1h;
  }
}

TEST_F(Desk, AnAccountAndAnAddressGetThreeCodesADay) {
  for (int i = 1; i <= 4; ++i, now_ += 1h) {
    EXPECT_EQ(CodeFor(Cat("a", i, "@example.org")).empty(), i > 3);
    EXPECT_EQ(CodeFor("b@example.org", Cat("player", i)).empty(), i > 3);
  }
  now_ += 24h;
  book_.Tidy(now_);
  EXPECT_NE(CodeFor("b@example.org"), "");
}

TEST_F(Desk, AReplacedAddressAndOneThatIsTurnedOffGetALastMessage) {
  Type({CodeFor("a@example.org")});
  Type({CodeFor("b@example.org")});
  EXPECT_EQ(Known().subscription.value().to.name, "b@example.org");
  Type({"off"});
  EXPECT_FALSE(Known().subscription);
  std::vector<std::string> told;
  for (const Farewell& farewell : Known().farewells) told.push_back(farewell.to.name);
  EXPECT_THAT(told, testing::ElementsAre("a@example.org", "b@example.org"));
}

TEST_F(Desk, StaffUnsubscribeByNameOrByAddress) {
  for (const char* who : {"ALDRIC", "A@example.org"}) {
    Type({CodeFor("a@example.org")});
    EXPECT_THAT(Unsubscribe(book_, "siege", who, now_), testing::IsEmpty());
    EXPECT_THAT(Unsubscribe(book_, "", who, now_), testing::SizeIs(1));
    EXPECT_FALSE(Known().subscription);
  }
}

}  // namespace
}  // namespace shardwire::notify
