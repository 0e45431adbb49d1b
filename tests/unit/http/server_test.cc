#include "http/server.h"

#ifdef _WIN32
#include <boost/system/error_code.hpp>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <future>

#include "gmock/gmock.h"
#include "http/peer.h"
#include "transfer/web_client.h"

namespace shardwire::http {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr std::size_t kLargeBytes = 24 * kMiB;  // More than the kernel's socket buffers take.
constexpr std::string_view kLastRequest = "GET /last HTTP/1.1\r\nConnection: close\r\n\r\n";
constexpr std::string_view kLargeRequest = "GET /large HTTP/1.1\r\nConnection: close\r\n\r\n";

Response Echo(const Request& request) {
  return {.body = request.target == "/large" ? std::string(kLargeBytes, 'x')
                                             : request.target + request.body};
}

std::unique_ptr<Server> Start(const ServerLimits& limits = {}) {
  return Server::Start({"127.0.0.1", 0}, Echo, limits).value();
}

std::string Ask(const Server& server, std::string_view bytes) {
  const Peer peer(server);
  peer.Write(bytes);
  return peer.ReadToClose();
}

TEST(Server, AnswersRequestsOnOneConnectionInOrder) {
  const std::string both = Ask(*Start(), "GET /first HTTP/1.1\r\n\r\n" + std::string(kLastRequest));
  ASSERT_THAT(both, AllOf(HasSubstr("/firstHTTP/1.1 200 OK"), EndsWith("/last")));
  EXPECT_THAT(both.substr(0, both.find("/first")), HasSubstr("keep-alive"));
}

TEST(Server, HeadGivesTheLengthAndNoBody) {
  EXPECT_THAT(Ask(*Start(), "HEAD /abc HTTP/1.0\r\n\r\n"),
              AllOf(HasSubstr("Content-Length: 4\r\n"), EndsWith("\r\n\r\n")));
}

TEST(Server, RefusesWhatIsMalformedOrTooLarge) {
  const auto server = Start();
  const std::string filler(100 * kKiB, 'a');
  EXPECT_THAT(Ask(*server, "{\"kind\":\"server.heartbeat\"}\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(Ask(*server, "GET / HTTP/1.1\r\nCookie: " + filler + "\r\n\r\n"),
              StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(Ask(*server, "POST / HTTP/1.1\r\nContent-Length: 102400\r\n\r\n" + filler),
              StartsWith("HTTP/1.1 413"));
  EXPECT_EQ(transfer::WebClient::Ask(server->address(), {"/a", {}, "body"}).value().body, "/abody");
}

TEST(Server, ClosesARequestThatNeverEnds) {
  EXPECT_EQ(Ask(*Start({.idle = Millis(50)}), "GET / HT"), "");
}

TEST(Server, AtTheConnectionLimitTheQuietestGivesWay) {
  const auto server = Start({.connections = 2});
  const Peer oldest(*server);
  const Peer newer(*server);
  EXPECT_THAT(Ask(*server, kLastRequest), EndsWith("/last"));
  EXPECT_EQ(oldest.ReadToClose(), "");
  newer.Write(kLastRequest);
  EXPECT_THAT(newer.ReadToClose(), EndsWith("/last"));
}

TEST(Server, AStalledReaderIsClosedOnlyWhenItsMemoryIsNeeded) {
  for (const bool needed : {false, true}) {
    const auto server = Start({.held_bytes = (needed ? 32 : 64) * kMiB});
    const Peer stalled(*server);
    stalled.Write(kLargeRequest);
    const std::size_t first = stalled.ReadSome().size();
    EXPECT_GT(Ask(*server, kLargeRequest).size(), kLargeBytes);
    EXPECT_EQ(first + stalled.ReadToClose().size() < kLargeBytes, needed);
  }
}

#ifndef _WIN32
TEST(Server, AcceptsAgainAfterRunningOutOfDescriptors) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "UBSan opens a pipe to check a type, and reports a fault where it cannot";
#endif
  const auto server = Start();
  const Peer earlier(*server);
  const auto round_trip = [&earlier] {
    earlier.Write("GET /again HTTP/1.1\r\n\r\n");
    EXPECT_THAT(earlier.ReadSome(), EndsWith("/again"));
  };
  round_trip();
  const int last_free = dup(0);
  close(last_free);
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit one_more{static_cast<rlim_t>(last_free) + 1, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &one_more), 0);
  const Peer waiting(*server);
  round_trip();
  round_trip();
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
  waiting.Write(kLastRequest);
  EXPECT_THAT(waiting.ReadToClose(), EndsWith("/last"));
}

#endif

TEST(Server, NamesAnAddressThatIsTaken) {
#ifdef _WIN32
  constexpr int kWsaAddressInUse = 10048;  // Windows words it in the user's language.
  const std::string reason = boost::system::system_category().message(kWsaAddressInUse);
#else
  const std::string reason = "in use";
#endif
  const auto server = Start();
  EXPECT_THAT(Server::Start(server->address(), Echo).status().ToString(),
              AllOf(HasSubstr(server->address().ToString()), HasSubstr(reason)));
}

TEST(Client, GivesUpOnASilentServer) {
  std::promise<void> release;
  const auto server = Server::Start({"127.0.0.1", 0}, [&release](const Request&) {
                        release.get_future().wait();
                        return Response();
                      }).value();
  EXPECT_THAT(transfer::WebClient::Ask(server->address(), {"/"}, Millis(50)).status().ToString(),
              AllOf(HasSubstr("no answer from"), HasSubstr("did not answer in time")));
  release.set_value();
}

}  // namespace
}  // namespace shardwire::http
