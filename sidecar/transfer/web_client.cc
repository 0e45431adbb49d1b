#include "transfer/web_client.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/status.h"

namespace shardwire::transfer {

Millis BoundedPause(double seconds) {
  return std::chrono::ceil<Millis>(
      std::chrono::duration<double>(seconds > 0 ? std::min(seconds, 3600.0) : 0));
}

Millis WebReply::SecondsIn(const std::string& header) const {
  double seconds = 0;
  return BoundedPause(
      headers.contains(header) && absl::SimpleAtod(headers.at(header), &seconds) ? seconds : 0);
}

WebClient::WebClient(std::string peer, const std::string& agent, Millis timeout,
                     std::size_t max_bytes)
    : peer_(std::move(peer)), max_bytes_(max_bytes) {
  transfer_.Set(CURLOPT_USERAGENT, agent.c_str());
  transfer_.Set(CURLOPT_CONNECTTIMEOUT, 10L);
  transfer_.Set(CURLOPT_TIMEOUT_MS, static_cast<long>(timeout.count()));
  transfer_.Set(CURLOPT_WRITEFUNCTION, &OnBody);
  transfer_.Set(CURLOPT_WRITEDATA, this);
  transfer_.Set(CURLOPT_HEADERFUNCTION, &OnHeader);
  transfer_.Set(CURLOPT_HEADERDATA, this);
}

std::size_t WebClient::OnBody(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
  WebClient& client = *static_cast<WebClient*>(self);
  return client.reply_.body.append(bytes, size).size() > client.max_bytes_ ? 0 : size;
}

std::size_t WebClient::OnHeader(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
  WebClient& client = *static_cast<WebClient*>(self);
  const std::pair<absl::string_view, absl::string_view> header =
      absl::StrSplit(absl::string_view(bytes, size), absl::MaxSplits(':', 1));
  client.reply_.headers[absl::AsciiStrToLower(header.first)] =
      std::string(absl::StripAsciiWhitespace(header.second));
  return (client.header_bytes_ += size) > 64 * kKiB ? 0 : size;
}

void WebClient::Begin(WebRequest request) {
  request_ = std::move(request);
  reply_ = {};
  header_bytes_ = 0;
  request_.headers.emplace_back("Expect:");  // Some servers never say "continue".
  transfer_.SetList(CURLOPT_HTTPHEADER, request_.headers);
  transfer_.Set(CURLOPT_HTTPGET, 1L);
  if (request_.body) {
    transfer_.Set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request_.body->size()));
    transfer_.Set(CURLOPT_POSTFIELDS, request_.body->data());
  }
  transfer_.Begin(request_.url);
}

std::optional<WebReply> WebClient::Await() {
  const std::optional<CURLcode> code = transfer_.Await();
  if (!code) return std::nullopt;
  const long tunnel_status = transfer_.Get<long>(CURLINFO_HTTP_CONNECTCODE);
  if (*code == CURLE_OK || reply_.body.size() > max_bytes_)
    reply_.status = static_cast<int>(transfer_.Get<long>(CURLINFO_RESPONSE_CODE));
  if (tunnel_status == 407) reply_.status = 407;
  reply_.was_sent = transfer_.Get<long>(CURLINFO_REQUEST_SIZE) > 0 && tunnel_status < 300;
  if (reply_.status == 0) {
    reply_.failure =
        tunnel_status < 300 ? WhyNoAnswer(*code, peer_) : Cat("the proxy answered ", tunnel_status);
  }
  // curl reads a date too, but no fraction.
  reply_.retry_after =
      std::max(reply_.SecondsIn("retry-after"),
               BoundedPause(static_cast<double>(transfer_.Get<curl_off_t>(CURLINFO_RETRY_AFTER))));
  return std::move(reply_);
}

absl::StatusOr<WebReply> WebClient::Ask(const Address& sidecar, WebRequest request,
                                        Millis timeout) {
  if (std::ranges::any_of(request.headers, HasUnprintable))
    return Invalid("a token cannot hold control characters");
  WebClient client("it", "shardwire", timeout, 64 * kMiB);
  client.transfer_.Set(CURLOPT_NOPROXY, "*");
  request.url = Cat("http://", sidecar.ToString(), request.url);
  client.Begin(std::move(request));
  std::optional<WebReply> reply;
  while (!reply) reply = client.Await();
  if (reply->status != 0) return *std::move(reply);
  return Failure("no answer from ", sidecar.ToString(), ": ",
                 reply->was_sent ? reply->failure : "nothing accepts a connection there");
}

}  // namespace shardwire::transfer
