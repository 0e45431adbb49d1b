// The server at the far end of a way, on a real socket. The test speaks for it.
#pragma once

#include <gmock/gmock.h>

#include <future>

#include "base/text.h"
#include "os/socket.h"
#include "outputs/owed/way.h"

namespace shardwire::owed {

// 2026-09-05T06:10:02Z, a Saturday.
inline constexpr Instant kSentAt = FromUnixMillis(1'788'588'602'000);

class FarEnd {
 public:
  struct Request {
    std::string head;
    std::string body;
  };

  std::string Url(std::string_view scheme, std::string_view path = "") const {
    return Cat(scheme, "://127.0.0.1:", listener_.port(), path);
  }

  // Sends on another thread, while `serve` answers on this one.
  template <typename Message>
  Receipt Receive(Way<Message>& way, const Message& message, const std::function<void()>& serve) {
    auto receipt =
        std::async(std::launch::async, [&] { return way.SendAndWait(message, kSentAt); });
    serve();
    HangUp();
    return receipt.get();
  }

  void Accept() {
    listener_.Await(kPatience);
    connection_.emplace(listener_.Accept().value());
  }
  void HangUp() {
    connection_.reset();
    unread_.clear();
  }
  void Say(const std::string& bytes) const {
    EXPECT_EQ(connection_->Send(bytes).value_or(0), bytes.size());
  }
  // With `end` itself.
  std::string ReadThrough(std::string_view end) {
    while (unread_.find(end) == std::string::npos) {
      if (!ReadMore()) return "";
    }
    return Take(unread_.find(end) + end.size());
  }

  // Each request gets a connection of its own.
  Request ReadRequest() {
    constexpr std::string_view kLength = "Content-Length: ";
    Accept();
    const std::string head = ReadThrough("\r\n\r\n");
    const std::size_t at = head.find(kLength);
    const std::size_t size =
        at == std::string::npos ? 0 : std::stoul(head.substr(at + kLength.size()));
    while (unread_.size() < size && ReadMore()) continue;
    return {head, Take(size)};
  }
  Request Answer(int status, const std::string& body = "", const std::string& headers = "") {
    Request request = ReadRequest();
    Say(Cat("HTTP/1.1 ", status, " X\r\nConnection: close\r\nContent-Length: ", body.size(), "\r\n",
            headers, "\r\n", body));
    HangUp();
    return request;
  }

 private:
  static constexpr std::chrono::seconds kPatience{20};

  bool ReadMore() {
    const bool has_more = connection_->Await(kPatience) && connection_->Receive(unread_).ok();
    EXPECT_TRUE(has_more) << "nothing came after: " << unread_;
    return has_more;
  }
  std::string Take(std::size_t size) {
    std::string taken = unread_.substr(0, size);
    unread_.erase(0, size);
    return taken;
  }

  const Socket listener_ = Socket::ListenOnLoopback(0).value();
  std::optional<Socket> connection_;
  std::string unread_;
};

}  // namespace shardwire::owed
