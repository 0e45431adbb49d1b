#include "outputs/webhook/poster.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>

#include "absl/strings/escaping.h"
#include "base/limits.h"
#include "base/status.h"
#include "base/version.h"
#include "json/writer.h"
#include "os/clock.h"
#include "os/secret.h"
#include "outputs/discord/manners.h"
#include "outputs/webhook/discord.h"
#include "outputs/webhook/reply.h"

namespace shardwire::webhook {
namespace {

// By the Standard Webhooks rules.
std::string Signature(const std::string& key, const std::string& content) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  SW_ASSERT(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
                 reinterpret_cast<const unsigned char*>(content.data()), content.size(),
                 digest.data(), &size) != nullptr);
  return "v1," + absl::Base64Escape(std::string(digest.begin(), digest.begin() + size));
}

}  // namespace

Poster::Poster(Target target)
    : target_(std::move(target)),
      client_("the receiver", target_.discord ? discord::UserAgent() : Cat("shardwire/", Version()),
              std::chrono::seconds(15), 64 * kKiB) {}

owed::Terms Poster::Terms() const {
  return {
      .title = "webhook " + target_.name,
      .address_hash = owed::HashOfAddress(target_.url),
      .cure = Cat(
          "`shardwire webhook test ", target_.name,
          "` shows the receiver's answer, and its log may say more; all is tried again by itself"),
      .cure_off = "change its url, or remove its table, and restart the sidecar"};
}

transfer::WebRequest Poster::RequestFor(std::string_view event, Instant now) const {
  constexpr const char* kJson = "Content-Type: application/json";
  if (target_.discord) return {target_.url, {kJson}, DiscordMessage(event, now)};
  const std::int64_t seconds = ToUnixMillis(now) / 1000;
  const std::string_view id = IdOf(event);
  return {target_.url,
          {target_.plain_json ? kJson : "Content-Type: application/cloudevents+json; charset=UTF-8",
           Cat("webhook-id: ", id), Cat("webhook-timestamp: ", seconds),
           "webhook-signature: " + Signature(target_.key, Cat(id, ".", seconds, ".", event))},
          Cat(event)};
}

std::optional<owed::Receipt> Poster::Send(const Record& event, Instant now) {
  if (!client_.under_way()) client_.Begin(RequestFor(event.event, now));
  std::optional<transfer::WebReply> reply = client_.Await();
  if (!reply) return std::nullopt;
  owed::Receipt receipt = reply->status != 0
                              ? JudgeReply(reply->status, reply->body, target_.discord)
                              : owed::Receipt::Unanswered(reply->was_sent, reply->failure);
  receipt.pause = target_.discord ? discord::PauseAfter(*reply) : reply->retry_after;
  receipt.answer = std::move(reply->body);
  return receipt;
}

owed::Receipt Poster::SendSample() {
  std::string event;
  JsonWriter(event)
      .BeginObject()
      .Field("specversion", "1.0")
      .Field("id", Cat("test-", RandomNumber()))
      .Field("source", "/shardwire")
      .Field("type", kSampleType)
      .Field("time", Now())
      .BeginObject("data")
      .Field("kind", kSampleType)
      .Field("webhook", target_.name)
      .EndObject()
      .EndObject();
  return SendAndWait({.event = event}, Now());
}

}  // namespace shardwire::webhook
