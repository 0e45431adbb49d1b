#include "outputs/discord/manners.h"

#include <simdjson.h>

#include "base/text.h"
#include "base/version.h"
#include "json/writer.h"

namespace shardwire::discord {
namespace {

// Discord takes 2,000 characters, and a character is at least a byte. The rest is for the count.
constexpr std::size_t kMaxContentBytes = 1950;
constexpr std::size_t kMaxTextBytes = 700;
constexpr int kSuppressEmbeds = 4;

template <typename Number>
Number NumberIn(std::string_view body, std::string_view name) {
  simdjson::dom::parser parser;
  Number number{};
  return parser.parse(body.data(), body.size())[name].get(number) == simdjson::SUCCESS ? number : 0;
}

}  // namespace

// Discord demands an address here. Ours names the rules that these requests follow.
std::string UserAgent() {
  return Cat("DiscordBot (https://discord.com/developers/docs/reference, ", Version(),
             ") shardwire");
}

std::int64_t ErrorIn(std::string_view body) { return NumberIn<std::int64_t>(body, "code"); }

Millis PauseAfter(const transfer::WebReply& reply) {
  const auto remaining = reply.headers.find("x-ratelimit-remaining");
  const bool is_spent = remaining != reply.headers.end() && remaining->second == "0";
  return std::max(
      {reply.retry_after, is_spent ? reply.SecondsIn("x-ratelimit-reset-after") : Millis(0),
       transfer::BoundedPause(reply.status == 429 ? NumberIn<double>(reply.body, "retry_after")
                                                  : 0)});
}

std::string Plain(std::string_view text) {
  constexpr std::string_view kMarkup = R"(\*_~`|<>[]()#@:/)";
  std::string plain;
  for (const char letter : ValidUtf8(Printable(text), kMaxTextBytes)) {
    if (kMarkup.find(letter) != std::string_view::npos) plain += '\\';
    plain += letter;
  }
  return plain;
}

std::string LocalTime(Instant at) { return Cat("<t:", ToUnixMillis(at) / 1000, ":f>"); }

std::string Listed(std::string opening, const std::vector<std::string>& items, std::int64_t more,
                   const std::string& closing) {
  more += std::ssize(items);
  for (const std::string& item : items) {
    if (opening.size() + item.size() + closing.size() + 4 > kMaxContentBytes) break;
    opening += "\n- " + item;
    --more;
  }
  return Cat(opening, more == 0 ? "" : Cat("\nThere are ", more, " more."),
             closing.empty() ? "" : "\n", closing);
}

std::string MessageBody(const std::string& content, std::string_view nonce) {
  std::string body;
  JsonWriter json(body);
  json.BeginObject().Field("content", content).Field("flags", kSuppressEmbeds);
  if (!nonce.empty()) json.Field("nonce", nonce).Field("enforce_nonce", true);
  json.BeginObject("allowed_mentions").BeginArray("parse").EndArray().EndObject().EndObject();
  return body;
}

}  // namespace shardwire::discord
