// A webhook's settings, posts and replies, as docs/webhooks.md gives them.
#include "outputs/far_end.h"
#include "outputs/webhook/poster.h"
#include "outputs/webhook/reply.h"

namespace shardwire::webhook {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Format = config::Settings::Webhook::Format;
using Fault = owed::Receipt::Fault;
using Verdict = owed::Receipt::Verdict;

constexpr const char* kSecret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
constexpr std::string_view kEvent =
    R"({"specversion":"1.0","id":"5f0c1a9e33b7d204-1842","subject":"þórr"})";
// What Python's standardwebhooks makes of those two, at kSentAt.
constexpr const char* kSigned =
    "\r\nwebhook-signature: v1,ZxkyvFXjNt8fK9mib263abu7AGDa9l67oNDWqObfIwA=\r\n";

Target TargetAt(const std::string& url, Format format = Format::kCloudEvents) {
  return Target::From("site", {format, url, kSecret}).value();
}

std::string RefusalOf(const std::string& url, const std::string& secret) {
  return Target::From("site", {.url = url, .secret = secret}).status().ToString();
}

TEST(WebhookTarget, ABadSettingIsNamedAndNeverQuoted) {
  for (const char* url : {"hunter2", "ftp://example.org/hunter2", "file:///hunter2", ""}) {
    EXPECT_THAT(RefusalOf(url, kSecret),
                AllOf(HasSubstr("webhooks.site.url"), Not(HasSubstr("hunter2"))));
  }
  for (const char* secret : {"hunter2", "whsec_hunter2A", "whsec_hunter2!!!!!!!!!!!!!!!!!", ""}) {
    EXPECT_THAT(RefusalOf("https://example.org", secret),
                AllOf(HasSubstr("webhooks.site.secret"), Not(HasSubstr("hunter2"))));
  }
}

TEST(WebhookTarget, OnlyAPrivateChannelHearsOfAccounts) {
  EXPECT_THAT(TargetAt("https://example.org").Wants().types,
              ElementsAre("account.notice", "account.removed", "account.erased"));
  config::Settings::Webhook channel{Format::kDiscord, "https://example.org", "", {"house.decay"}};
  const owed::Wants in_public = Target::From("chat", channel).value().Wants();
  EXPECT_TRUE(in_public.outages);
  EXPECT_THAT(in_public.types, ElementsAre());
  channel.is_private = true;
  EXPECT_THAT(Target::From("chat", channel).value().Wants().types, ElementsAre("house.decay"));
}

TEST(WebhookTarget, HidesTheSecretsThatAReceiverRepeats) {
  const Target target = TargetAt("https://example.org/in?key=a-long-token");
  EXPECT_THAT(
      target.WithoutSecrets(Cat("no page a-long-token for ", kSecret)),
      AllOf(StartsWith("no page "), Not(HasSubstr("a-long-token")), Not(HasSubstr("MfKQ"))));
}

TEST(WebhookReply, OnlyA2xxThatIsNoWebPageDelivers) {
  for (const int status : {200, 204, 299})
    EXPECT_EQ(JudgeReply(status, "1 < 2", false).verdict, Verdict::kDelivered) << status;
  for (const int status : {199, 300, 302, 401, 404, 429, 500})
    EXPECT_EQ(JudgeReply(status, "", false).verdict, Verdict::kLater) << status;
  for (const char* page : {"<html>", "\r\n <br />", "\xEF\xBB\xBF<!DOCTYPE html>"})
    EXPECT_EQ(JudgeReply(200, page, false).verdict, Verdict::kLater) << page;
}

TEST(WebhookReply, SomeTurnItOffAndSomeBlameTheEvent) {
  EXPECT_EQ(JudgeReply(410, "", false).verdict, Verdict::kNever);
  for (const int status : {401, 404, 410})
    EXPECT_EQ(JudgeReply(status, "", true).verdict, Verdict::kNever) << status;
  for (const int status : {400, 413, 422})
    EXPECT_EQ(JudgeReply(status, "", false).fault, Fault::kBadEvent) << status;
  EXPECT_EQ(JudgeReply(500, "", false).fault, Fault::kRefused);
}

class WebhookPost : public testing::Test {
 protected:
  owed::Receipt Post(Format format, int status, const std::string& body = "",
                     const std::string& headers = "") {
    Poster poster(TargetAt(site_.Url("http", "/api/webhooks/1/a?thread_id=2"), format));
    return site_.Receive(poster, Record{.event = kEvent},
                         [&] { post_ = site_.Answer(status, body, headers); });
  }

  owed::FarEnd site_;
  owed::FarEnd::Request post_;
};

TEST_F(WebhookPost, IsSignedByTheStandardWebhooksRules) {
  for (const auto& [format, type] :
       {std::pair(Format::kCloudEvents, "application/cloudevents+json; charset=UTF-8"),
        std::pair(Format::kJson, "application/json")}) {
    EXPECT_EQ(Post(format, 204).verdict, Verdict::kDelivered);
    EXPECT_THAT(post_.head,
                AllOf(StartsWith("POST /api/webhooks/1/a?thread_id=2 HTTP/1.1\r\n"),
                      HasSubstr(Cat("\r\nContent-Type: ", type, "\r\n")),
                      HasSubstr("\r\nwebhook-id: 5f0c1a9e33b7d204-1842\r\n"),
                      HasSubstr("\r\nwebhook-timestamp: 1788588602\r\n"), HasSubstr(kSigned)));
    EXPECT_EQ(post_.body, kEvent);
  }
}

TEST_F(WebhookPost, ToDiscordUsesVersion10AndObeysItsRateLimit) {
  EXPECT_EQ(Post(Format::kDiscord, 429, R"({"retry_after":1.5})").pause, 1500ms);
  EXPECT_THAT(post_.head,
              AllOf(StartsWith("POST /api/v10/webhooks/1/a?thread_id=2&wait=true "),
                    HasSubstr("User-Agent: DiscordBot ("), Not(HasSubstr("webhook-signature"))));
}

TEST_F(WebhookPost, WaitsAsAskedUpToAnHour) {
  EXPECT_EQ(Post(Format::kJson, 503, "", "Retry-After: 120\r\n").pause, 2min);
  EXPECT_EQ(Post(Format::kJson, 503, "", "retry-after: 999999\r\n").pause, 1h);
  EXPECT_EQ(Post(Format::kJson, 503, "", "Retry-After: soon\r\n").pause, 0s);
}

TEST_F(WebhookPost, ARedirectFailsAndItsTextStaysOutOfTheLog) {
  const owed::Receipt receipt = Post(Format::kJson, 307, "Aldric moved", "Location: /new\r\n");
  EXPECT_EQ(receipt.verdict, Verdict::kLater);
  EXPECT_THAT(receipt.why, AllOf(HasSubstr("307"), Not(HasSubstr("Aldric"))));
  EXPECT_EQ(receipt.answer, "Aldric moved");
}

TEST_F(WebhookPost, WithNoAnswerItIsTriedAgain) {
  Poster poster(TargetAt(site_.Url("http")));
  const Record event{.event = kEvent};
  const owed::Receipt first = site_.Receive(poster, event, [&] { site_.ReadRequest(); });
  EXPECT_EQ(first.verdict, Verdict::kLater);
  EXPECT_EQ(first.fault, Fault::kNoAnswer);
  EXPECT_EQ(site_.Receive(poster, event, [&] { post_ = site_.Answer(200); }).verdict,
            Verdict::kDelivered);
  EXPECT_THAT(post_.head, HasSubstr(kSigned));
}

}  // namespace
}  // namespace shardwire::webhook
