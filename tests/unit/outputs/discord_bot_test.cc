// Direct messages, against the routes and errors of Discord's documentation.
#include "outputs/discord/bot.h"
#include "outputs/far_end.h"

namespace shardwire::discord {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using Verdict = owed::Receipt::Verdict;

class DiscordBot : public testing::Test {
 protected:
  owed::Receipt Send(const std::string& name, const std::string& id,
                     const std::function<void()>& serve) {
    const notify::Letter letter{
        .to = {notify::Channel::kDiscord, name, id}, .id = "abc", .opening = "Hail"};
    return api_.Receive(*bot_, letter, serve);
  }
  // Returns to whom the channel was opened.
  std::string TakeMessage(int status = 200, const std::string& body = R"({"id":"77"})") {
    const auto opened = api_.Answer(200, R"({"id":"55"})");
    EXPECT_THAT(opened.head, StartsWith("POST /api/v10/users/@me/channels "));
    const auto posted = api_.Answer(status, body);
    EXPECT_THAT(posted.head, AllOf(StartsWith("POST /api/v10/channels/55/messages "),
                                   HasSubstr("\r\nAuthorization: Bot a.token\r\n")));
    EXPECT_THAT(posted.body,
                AllOf(HasSubstr(R"("content":"Hail")"), HasSubstr(R"("nonce":"abc")")));
    return opened.body;
  }

  owed::FarEnd api_;
  std::unique_ptr<Bot> bot_ = Bot::From({"a.token", "123", api_.Url("http", "/api/v10")}).value();
};

TEST_F(DiscordBot, AUserNameWinsOverANickname) {
  const owed::Receipt receipt = Send("Tom", "", [&] {
    const auto search = api_.Answer(200, R"([{"user":{"id":"1","username":"tom13"}},
        {"user":{"id":"2","username":"x"},"nick":"Tom"}, {"user":{"id":"3","username":"tom"}}])");
    EXPECT_THAT(search.head, AllOf(StartsWith("GET /api/v10/guilds/123/members/search?"),
                                   HasSubstr("query=Tom")));
    EXPECT_EQ(TakeMessage(), R"({"recipient_id":"3"})");
  });
  EXPECT_EQ(receipt.verdict, Verdict::kDelivered);
  EXPECT_EQ(receipt.found, "3");
}

TEST_F(DiscordBot, ANicknameMustBelongToExactlyOneMember) {
  for (const char* members : {"[]", R"([7, null, {"user":[]}, {"nick":"tom"}])",
                              R"([{"user":{"id":"1"},"nick":"tom"},
                                  {"user":{"id":"2"},"nick":"TOM"}])"}) {
    EXPECT_EQ(Send("tom", "", [&] { api_.Answer(200, members); }).verdict, Verdict::kNobody)
        << members;
  }
}

TEST_F(DiscordBot, OnlyClosedDirectMessagesEndASubscription) {
  const auto verdict = [&](int status, const std::string& body) {
    return Send("tom", "3", [&] { TakeMessage(status, body); }).verdict;
  };
  EXPECT_EQ(verdict(403, R"({"code":50007})"), Verdict::kNobody);
  EXPECT_EQ(verdict(403, R"({"code":50278})"), Verdict::kLater);
  EXPECT_EQ(verdict(401, R"({"code":0})"), Verdict::kLater);
  EXPECT_EQ(verdict(502, ""), Verdict::kLater);
  EXPECT_EQ(verdict(200, "<html>"), Verdict::kLater);
}

TEST_F(DiscordBot, WaitsOutASpentRateLimit) {
  const owed::Receipt receipt = Send("tom", "3", [&] {
    api_.Answer(200, R"({"id":"55"})",
                "X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset-After: 2.5\r\n");
    api_.Answer(200, R"({"id":"77"})");
  });
  EXPECT_EQ(receipt.verdict, Verdict::kDelivered);
  EXPECT_EQ(receipt.pause, Millis(2500));
}

}  // namespace
}  // namespace shardwire::discord
