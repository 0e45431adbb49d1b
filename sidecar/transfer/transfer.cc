#include "transfer/transfer.h"

#include "base/status.h"
#include "os/secret.h"
#include "os/socket.h"
#include "transfer/url.h"

namespace shardwire::transfer {
namespace {

CURL* NewHandle() {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* const easy = kStarted == CURLE_OK ? curl_easy_init() : nullptr;
  SW_ASSERT(easy != nullptr);
  return easy;
}

int BreaksOff(void* flag, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
              curl_off_t /*sent*/) {
  return *static_cast<std::atomic<bool>*>(flag) ? 1 : 0;
}

}  // namespace

Transfer::Transfer() : easy_(NewHandle()) {
  Set(CURLOPT_NOSIGNAL, 1L);
  Set(CURLOPT_NOPROGRESS, 0L);
  Set(CURLOPT_XFERINFOFUNCTION, &BreaksOff);
  Set(CURLOPT_XFERINFODATA, &breaks_off_);
  Set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NATIVE_CA});  // The store of Windows.
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  Set(CURLOPT_QUICK_EXIT, 1L);  // Else stopping waits for a slow name server.
#endif
  if (const std::string trusted = FromEnvironment("SSL_CERT_FILE"); !trusted.empty())
    Set(CURLOPT_CAINFO, trusted.c_str());
}

Transfer::~Transfer() {
  breaks_off_ = true;
  if (under_way()) result_.wait();
  // curl says goodbye to a mail server, and would wait two minutes for a hung one's answer.
  if (curl_socket_t open = CURL_SOCKET_BAD;
      curl_easy_getinfo(easy_, CURLINFO_ACTIVESOCKET, &open) == CURLE_OK && open != CURL_SOCKET_BAD)
    StopReading(static_cast<std::intptr_t>(open));
  curl_easy_cleanup(easy_);
  curl_slist_free_all(list_);
}

void Transfer::SetList(CURLoption option, const std::vector<std::string>& lines) {
  curl_slist_free_all(std::exchange(list_, nullptr));
  for (const std::string& line : lines) list_ = curl_slist_append(list_, line.c_str());
  Set(option, list_);
}

void Transfer::Begin(const std::string& url) {
  Set(CURLOPT_URL, url.c_str());
  Set(CURLOPT_PROXY, Url(url).is_local() ? "" : nullptr);
  result_ = std::async(std::launch::async, curl_easy_perform, easy_);
}

std::optional<CURLcode> Transfer::Await() {
  if (result_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
    return std::nullopt;
  return result_.get();
}

std::string WhyNoAnswer(CURLcode code, const std::string& peer) {
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      return peer + " did not answer in time";
    case CURLE_PEER_FAILED_VERIFICATION:
      return peer + "'s TLS certificate has expired, is for another name, or is not trusted";
    case CURLE_SSL_CACERT_BADFILE:
      return "the trusted certificates cannot be read; check SSL_CERT_FILE, or install the "
             "system's";
    default:
      return Cat("no whole answer came from ", peer, " (", curl_easy_strerror(code), ")");
  }
}

}  // namespace shardwire::transfer
