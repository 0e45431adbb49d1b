// One libcurl transfer at a time. It runs on a thread of its own, since parts of SMTP block in
// libcurl, and its owner must be able to stop at any moment.
#pragma once

#include <curl/curl.h>

#include <atomic>
#include <future>
#include <optional>
#include <string>
#include <vector>

namespace shardwire::transfer {

// Declare it after all that its callbacks use.
class Transfer {
 public:
  Transfer();
  // Breaks off what is under way, within a second.
  ~Transfer();
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  // These three only while nothing is under way.
  template <typename Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(easy_, option, value);
  }
  // A transfer has one list.
  void SetList(CURLoption option, const std::vector<std::string>& lines);
  template <typename Value>
  Value Get(CURLINFO info) const {
    Value value{};
    curl_easy_getinfo(easy_, info, &value);
    return value;
  }

  void Begin(const std::string& url);
  bool under_way() const { return result_.valid(); }
  // Waits for a fraction of a second at most.
  std::optional<CURLcode> Await();

 private:
  CURL* easy_;
  curl_slist* list_ = nullptr;
  std::atomic<bool> breaks_off_ = false;
  std::future<CURLcode> result_;
};

// `peer` is such as "the receiver". curl's detailed messages can quote a secret, so only its fixed
// ones are used.
std::string WhyNoAnswer(CURLcode code, const std::string& peer);

}  // namespace shardwire::transfer
