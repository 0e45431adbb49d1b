#include "transfer/url.h"

#include "absl/strings/ascii.h"

namespace shardwire::transfer {

std::string Url::Part(CURLUPart which) const {
  char* text = nullptr;
  curl_url_get(handle_.get(), which, &text, 0);
  std::string copy = text == nullptr ? "" : text;
  curl_free(text);
  return copy;
}

bool Url::is_local() const {
  const std::string host = absl::AsciiStrToLower(Part(CURLUPART_HOST));
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

}  // namespace shardwire::transfer
