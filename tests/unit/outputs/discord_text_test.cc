// What a Discord channel reads.
#include <simdjson.h>

#include "outputs/far_end.h"
#include "outputs/webhook/discord.h"

namespace shardwire::discord {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;

// Also demands valid UTF-8, and that it pings nobody.
std::string ChannelText(const std::string& type, const std::string& data) {
  const std::string event = Cat(R"({"source":"/shards/britannia","time":"2026-09-05T06:10:02Z",)",
                                R"("type":")", type, R"(","data":)", data, "}");
  simdjson::dom::parser parser;
  const simdjson::dom::element body = parser.parse(webhook::DiscordMessage(event, owed::kSentAt));
  EXPECT_EQ(simdjson::minify(body["allowed_mentions"]), R"({"parse":[]})");
  return std::string(body["content"].get_string().value());
}

TEST(DiscordText, AnOutageHasItsTimeInTheReadersZone) {
  EXPECT_EQ(ChannelText("alert.raised",
                        R"({"rule":"shard-down","text":"britannia is down. It crashed."})"),
            "<t:1788588602:f>: britannia is down. It crashed.");
}

TEST(DiscordText, APlayersTextHasNoMarkdownLinkOrMention) {
  EXPECT_THAT(ChannelText("alert.raised", R"({"text":"**a** <@1> [b](http://c) \\`d`"})"),
              EndsWith(R"(\*\*a\*\* \<\@1\> \[b\]\(http\:\/\/c\) \\\`d\`)"));
  EXPECT_THAT(ChannelText("alert.raised", R"({"text":"a\n> b"})"), testing::Not(HasSubstr("a\n")));
}

TEST(DiscordText, ALongNoticeFitsAndCountsWhatItLeavesOut) {
  for (const char* letter : {"x", "*", "þ", "剣", "🗡"}) {
    for (const int length : {60, 3000}) {
      std::string item = R"({"text":"a)";
      for (int i = 0; i < length; ++i) item += letter;
      std::string items;
      for (int i = 0; i < 40; ++i) items += Cat(i == 0 ? "" : ",", item, "\"}");
      const std::string text =
          ChannelText("account.notice", Cat(R"({"more":5,"items":[)", items, "]}"));
      EXPECT_LE(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }), 2000);
      const auto shown = std::ranges::count(text, '\n') - 1;
      EXPECT_THAT(text, AllOf(HasSubstr("\n- a"), EndsWith(Cat(" ", 45 - shown, " more."))));
    }
  }
}

}  // namespace
}  // namespace shardwire::discord
