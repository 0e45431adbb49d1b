// One HTTP request at a time, over a connection that is kept.
#pragma once

#include <map>

#include "absl/status/statusor.h"
#include "base/address.h"
#include "base/instant.h"
#include "transfer/transfer.h"

namespace shardwire::transfer {

struct WebRequest {
  std::string url;
  std::vector<std::string> headers;
  std::optional<std::string> body;  // With one, it is a POST.
};

struct WebReply {
  // The header as a number of seconds, up to an hour. 0 where it is none.
  Millis SecondsIn(const std::string& header) const;

  int status = 0;  // 0: none came.
  std::string body;
  std::map<std::string, std::string> headers;  // By their names in lower case.
  Millis retry_after{};
  std::string failure;    // Why none came.
  bool was_sent = false;  // Whether the request may have arrived.
};

// A wait that a peer asks for, up to an hour.
Millis BoundedPause(double seconds);

class WebClient {
 public:
  // `peer` is for messages. A longer reply is cut short, and its status still counts.
  WebClient(std::string peer, const std::string& agent, Millis timeout, std::size_t max_bytes);

  void Begin(WebRequest request);
  bool under_way() const { return transfer_.under_way(); }
  std::optional<WebReply> Await();

  // One request to a sidecar, past any proxy. `request.url` is a path. Any status is a reply.
  static absl::StatusOr<WebReply> Ask(const Address& sidecar, WebRequest request,
                                      Millis timeout = std::chrono::seconds(5));

 private:
  static std::size_t OnBody(char* bytes, std::size_t one, std::size_t size, void* self);
  static std::size_t OnHeader(char* bytes, std::size_t one, std::size_t size, void* self);

  const std::string peer_;
  const std::size_t max_bytes_;
  WebRequest request_;
  WebReply reply_;
  std::size_t header_bytes_ = 0;
  Transfer transfer_;
};

}  // namespace shardwire::transfer
