#include "outputs/webhook/poster.h"

#include <curl/curl.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/status.h"
#include "base/version.h"
#include "json/fields.h"
#include "json/writer.h"
#include "os/clock.h"
#include "os/secret.h"
#include "outputs/webhook/discord.h"
#include "outputs/webhook/reply.h"

namespace shardwire::webhook {
namespace {

constexpr int kStepMillis = 50;
constexpr long kConnectSeconds = 10;
constexpr long kPostSeconds = 15;
constexpr std::size_t kMaxReplyBytes = 64 * kKiB;
constexpr double kLongestPauseSeconds = 3600;

// By the Standard Webhooks rules.
std::string Signature(const std::string& key, const std::string& content) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  SW_ASSERT(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
                 reinterpret_cast<const unsigned char*>(content.data()), content.size(),
                 digest.data(), &size) != nullptr);
  return "v1," + absl::Base64Escape(std::string(digest.begin(), digest.begin() + size));
}

// curl's detailed messages can quote the address, so only its fixed ones are used.
std::string WhyNoAnswer(CURLcode code) {
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      return "the receiver did not answer in time";
    case CURLE_PEER_FAILED_VERIFICATION:
      return "the receiver's TLS certificate has expired, is for another name, or is not trusted";
    case CURLE_SSL_CACERT_BADFILE:
      return "the trusted certificates cannot be read; check SSL_CERT_FILE, or install the "
             "system's";
    default:
      return Cat("no whole answer came (", curl_easy_strerror(code), ")");
  }
}

}  // namespace

struct Poster::Transfer {
  Transfer() { SW_ASSERT(multi != nullptr && easy != nullptr); }
  ~Transfer() {
    curl_multi_remove_handle(multi, easy);
    curl_easy_cleanup(easy);
    curl_multi_cleanup(multi);
    curl_slist_free_all(headers);
  }

  template <typename Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(easy, option, value);
  }
  void AddHeader(const std::string& line) { headers = curl_slist_append(headers, line.c_str()); }

  static std::size_t OnBody(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    std::string& body = static_cast<Transfer*>(self)->reply_body;
    body.append(bytes, size);
    return body.size() > kMaxReplyBytes ? 0 : size;
  }

  static std::size_t OnHeader(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    const std::pair<std::string, std::string> header =
        absl::StrSplit(absl::string_view(bytes, size), absl::MaxSplits(':', 1));
    if (double number = 0; absl::SimpleAtod(header.second, &number))
      transfer.numbers[absl::AsciiStrToLower(header.first)] = number;
    return (transfer.header_bytes += size) > kMaxReplyBytes ? 0 : size;
  }

  Millis Pause(int status, bool discord) {
    curl_off_t retry_after = 0;  // curl reads a date too.
    curl_easy_getinfo(easy, CURLINFO_RETRY_AFTER, &retry_after);
    double seconds = std::max(static_cast<double>(retry_after), numbers["retry-after"]);
    const auto remaining = numbers.find("x-ratelimit-remaining");
    if (discord && remaining != numbers.end() && remaining->second == 0)
      seconds = std::max(seconds, numbers["x-ratelimit-reset-after"]);
    simdjson::dom::parser parser;
    if (double asked = 0; discord && status == 429 &&
                          parser.parse(reply_body)["retry_after"].get(asked) == simdjson::SUCCESS) {
      seconds = std::max(seconds, asked);
    }
    return std::chrono::ceil<Millis>(
        std::chrono::duration<double>(std::clamp(seconds, 0.0, kLongestPauseSeconds)));
  }

  bool under_way = false;
  CURLM* multi = curl_multi_init();
  CURL* easy = curl_easy_init();
  curl_slist* headers = nullptr;
  std::string body;
  std::string reply_body;
  std::size_t header_bytes = 0;
  std::map<std::string, double> numbers;  // The reply's headers that hold one.
};

Poster::Poster(Target target) : target_(std::move(target)) {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  SW_ASSERT(kStarted == CURLE_OK);
  transfer_ = std::make_unique<Transfer>();
  Transfer& transfer = *transfer_;
  // Discord demands an address here. Ours names the rules that these posts follow.
  const std::string agent =
      target_.discord ? Cat("DiscordBot (https://discord.com/developers/docs/resources/webhook, ",
                            Version(), ") shardwire")
                      : Cat("shardwire/", Version());
  transfer.Set(CURLOPT_URL, target_.url.c_str());
  transfer.Set(CURLOPT_USERAGENT, agent.c_str());
  transfer.Set(CURLOPT_NOSIGNAL, 1L);
  transfer.Set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  transfer.Set(CURLOPT_TIMEOUT, kPostSeconds);
  transfer.Set(CURLOPT_WRITEFUNCTION, &Transfer::OnBody);
  transfer.Set(CURLOPT_WRITEDATA, &transfer);
  transfer.Set(CURLOPT_HEADERFUNCTION, &Transfer::OnHeader);
  transfer.Set(CURLOPT_HEADERDATA, &transfer);
  transfer.Set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NATIVE_CA});  // The store of Windows.
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  transfer.Set(CURLOPT_QUICK_EXIT, 1L);  // Else stopping waits for a slow name server.
#endif
  if (target_.is_local) transfer.Set(CURLOPT_PROXY, "");
  if (const std::string trusted = FromEnvironment("SSL_CERT_FILE"); !trusted.empty())
    transfer.Set(CURLOPT_CAINFO, trusted.c_str());
}

Poster::~Poster() = default;

owed::Courier::Terms Poster::Terms() const {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(target_.url.data()), target_.url.size(),
         digest.data());
  return {
      .title = "webhook " + target_.name,
      .address_hash = std::string(digest.begin(), digest.begin() + 8),
      .wants = target_.Wants(),
      .cure = Cat(
          "`shardwire webhook test ", target_.name,
          "` shows the receiver's answer, and its log may say more; all is tried again by itself"),
      .cure_off = "change its url, or remove its table, and restart the sidecar"};
}

const std::string& Poster::answer() const { return transfer_->reply_body; }

std::optional<owed::Receipt> Poster::Send(const Record& event, Instant now) {
  if (!transfer_->under_way) Begin(event.event, now);
  return Await();
}

void Poster::Begin(std::string_view event, Instant now) {
  Transfer& transfer = *transfer_;
  transfer.under_way = true;
  curl_slist_free_all(std::exchange(transfer.headers, nullptr));
  transfer.reply_body.clear();
  transfer.numbers.clear();
  transfer.header_bytes = 0;
  transfer.AddHeader("Expect:");  // Some servers never say "continue".
  if (target_.discord) {
    transfer.body = DiscordMessage(event, now);
    transfer.AddHeader("Content-Type: application/json");
  } else {
    const std::int64_t seconds = ToUnixMillis(now) / 1000;
    transfer.body = event;
    const std::string_view id = IdOf(event);
    transfer.AddHeader(target_.plain_json
                           ? "Content-Type: application/json"
                           : "Content-Type: application/cloudevents+json; charset=UTF-8");
    transfer.AddHeader(Cat("webhook-id: ", id));
    transfer.AddHeader(Cat("webhook-timestamp: ", seconds));
    transfer.AddHeader("webhook-signature: " +
                       Signature(target_.key, Cat(id, ".", seconds, ".", event)));
  }
  transfer.Set(CURLOPT_HTTPHEADER, transfer.headers);
  transfer.Set(CURLOPT_POSTFIELDSIZE, static_cast<long>(transfer.body.size()));
  transfer.Set(CURLOPT_POSTFIELDS, transfer.body.data());
  SW_ASSERT(curl_multi_add_handle(transfer.multi, transfer.easy) == CURLM_OK);
}

std::optional<owed::Receipt> Poster::Await() {
  Transfer& transfer = *transfer_;
  int count = 0;
  curl_multi_poll(transfer.multi, nullptr, 0, kStepMillis, nullptr);
  curl_multi_perform(transfer.multi, &count);
  const CURLMsg* done = curl_multi_info_read(transfer.multi, &count);
  if (done == nullptr) return std::nullopt;
  const CURLcode code = done->data.result;
  long status = 0;
  long request_bytes = 0;
  long tunnel_status = 0;
  curl_easy_getinfo(transfer.easy, CURLINFO_REQUEST_SIZE, &request_bytes);
  curl_easy_getinfo(transfer.easy, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
  // The status of a reply that we cut short still counts.
  if (code == CURLE_OK || transfer.reply_body.size() > kMaxReplyBytes)
    curl_easy_getinfo(transfer.easy, CURLINFO_RESPONSE_CODE, &status);
  if (tunnel_status == 407) status = tunnel_status;
  using Receipt = owed::Receipt;
  const bool sent = request_bytes > 0 && tunnel_status < 300;
  Receipt receipt =
      status != 0
          ? JudgeReply(static_cast<int>(status), transfer.reply_body, target_.discord)
          : Receipt{.verdict = Receipt::Verdict::kLater,
                    .fault = sent ? Receipt::Fault::kNoAnswer : Receipt::Fault::kUnreachable,
                    .why = tunnel_status < 300 ? WhyNoAnswer(code)
                                               : Cat("the proxy answered ", tunnel_status)};
  receipt.pause = transfer.Pause(static_cast<int>(status), target_.discord);
  curl_multi_remove_handle(transfer.multi, transfer.easy);
  transfer.under_way = false;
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
  Begin(event, Now());
  for (;;) {
    if (std::optional<owed::Receipt> receipt = Await()) return *std::move(receipt);
  }
}

}  // namespace shardwire::webhook
