#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

namespace shardwire::transfer {

// One that cannot be read has no parts.
class Url {
 public:
  explicit Url(const std::string& text) { Set(CURLUPART_URL, text); }

  std::string Part(CURLUPart which) const;
  void Set(CURLUPart which, const std::string& text, unsigned flags = 0) {
    curl_url_set(handle_.get(), which, text.c_str(), flags);
  }
  bool is_web() const {
    return Part(CURLUPART_SCHEME) == "https" || Part(CURLUPART_SCHEME) == "http";
  }
  // Whether it names this machine.
  bool is_local() const;

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

}  // namespace shardwire::transfer
