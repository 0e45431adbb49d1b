#include "link/sessions.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace shardwire::link {
namespace {

using std::chrono::seconds;
using testing::ElementsAre;

class SessionsTest : public testing::Test {
 protected:
  // The refusal's code, or empty.
  std::string Hello(PeerId peer, const std::string& boot, Millis at = {}) {
    const std::string text = Cat(R"({"protocol":5,"shard":"b","bootId":")", boot, "\"}");
    const auto refusal =
        sessions_.Greet(sessions_.Hear({peer}, at), Fields(parser_.parse(text).value()), nullptr);
    return refusal ? Cat(refusal->code) : "";
  }
  Order Send(PeerId peer, int seq, Millis at = {}) {
    return sessions_.Sequence(sessions_.Hear({peer}, at), seq);
  }
  std::vector<std::string> Replies() {
    std::vector<std::string> replies;
    for (const Reply& reply : sessions_.TakeChanges().replies) {
      replies.push_back(Cat(reply.peer, reply.json, reply.close ? " close" : ""));
    }
    return replies;
  }

  simdjson::dom::parser parser_;
  Sessions sessions_{{.plain_protocol = 5, .protocols = {5}}, {{"b", "stored", 7}}};
};

TEST_F(SessionsTest, ResumesFromTheStoredMark) {
  Hello(1, "stored");
  EXPECT_TRUE(Send(1, 7).duplicate);
  EXPECT_EQ(Send(1, 10).missed, 2);
  EXPECT_THAT(Replies(), ElementsAre(R"(1{"kind":"link.welcome","protocol":5,"ack":7,"things":[]})",
                                     R"(1{"kind":"link.ack","seq":10})"));
}

TEST_F(SessionsTest, TheSameBootTakesOverWhatIsNotYetCommitted) {
  Hello(1, "x");
  Replies();
  Send(1, 1);
  EXPECT_EQ(Hello(2, "x"), "");
  EXPECT_THAT(Replies(),
              ElementsAre(R"(1{"kind":"link.ack","seq":1})", "1 close",
                          R"(2{"kind":"link.welcome","protocol":5,"ack":1,"things":[]})"));
}

TEST_F(SessionsTest, AnotherBootWaitsForFifteenSecondsOfSilence) {
  Hello(1, "live");
  Send(1, 1, seconds(10));
  EXPECT_EQ(Hello(2, "copy", seconds(24)), "shard-in-use");
  EXPECT_EQ(Hello(3, "copy", seconds(25)), "");
}

TEST_F(SessionsTest, ASkippedNumberThatComesLaterIsNoDuplicateEvenAfterARestart) {
  Hello(1, "x");
  for (const int seq : {1, 2, 70'000, 3}) EXPECT_FALSE(Send(1, seq).duplicate) << seq;
  const LinkMark mark = sessions_.TakeChanges().marks.back();
  EXPECT_EQ(mark.seq, 3);

  sessions_ = Sessions({.plain_protocol = 5, .protocols = {5}}, {mark});
  Hello(1, "x");
  EXPECT_TRUE(Send(1, 3).duplicate);
  EXPECT_FALSE(Send(1, 4).duplicate);
  EXPECT_EQ(Send(1, 7).missed, 2);
  EXPECT_TRUE(Send(1, 70'000).duplicate);
}

TEST_F(SessionsTest, TheFrameThatTrulyHasAWildNumberIsStoredToo) {
  Hello(1, "x");
  Send(1, 50);
  for (int seq = 1; seq <= 51; ++seq) EXPECT_FALSE(Send(1, seq).duplicate) << seq;
}

TEST_F(SessionsTest, OurOwnPauseIsNotTheShardsSilence) {
  Hello(1, "live");
  sessions_.ResumeListening(seconds(100));
  EXPECT_EQ(Hello(2, "copy", seconds(101)), "shard-in-use");
}

}  // namespace
}  // namespace shardwire::link
