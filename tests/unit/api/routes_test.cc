#include "api/routes.h"

#include <mutex>

#include "base/text.h"
#include "gmock/gmock.h"
#include "transfer/web_client.h"

namespace shardwire::api {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::StartsWith;

// Shows the query that it got in its page's cursor.
class FakeBackend : public Backend {
 public:
  absl::StatusOr<StatePage> ReadState(const watch::StateQuery& /*query*/,
                                      EventSink /*take*/) override {
    return StatePage{};
  }
  absl::StatusOr<SidecarStatus> ReadStatus() override { return SidecarStatus{}; }
  absl::StatusOr<watch::WorldSummary> Summarise() override { return watch::WorldSummary{}; }
  absl::StatusOr<std::string> DescribeOptions(const std::string& /*shard*/) override {
    return "{}";
  }
  absl::StatusOr<OptionTicket> ChangeOptions(const OptionChange& /*change*/) override {
    return OptionTicket{};
  }
  absl::StatusOr<bool> IsConfirmed(const OptionTicket& /*ticket*/) override { return true; }
  absl::StatusOr<control::ProbeStatus> RunProbe() override { return control::ProbeStatus{}; }
  absl::StatusOr<RepublishProgress> Republish(
      const std::optional<KafkaTarget>& /*start*/) override {
    return RepublishProgress{};
  }

  absl::StatusOr<upkeep::CleanupProgress> CleanUp(const std::optional<upkeep::Cleanup>& /*start*/,
                                                  bool /*dry_run*/) override {
    return upkeep::CleanupProgress{};
  }
  Subscribers FindSubscribers(const notify::Account& /*account*/) override { return {}; }
  absl::StatusOr<std::vector<notify::Account>> Unsubscribe(const std::string& /*shard*/,
                                                           const std::string& /*who*/) override {
    return std::vector<notify::Account>();
  }
  std::vector<Delivery> TraceNews(const std::string& /*acct*/) override { return {}; }
  std::string DataFolder() override { return {}; }
  absl::StatusOr<market::Found> SearchMarket(const market::Search& /*search*/) override {
    return market::Found{};
  }
  absl::StatusOr<std::vector<market::Property>> ListProperties() override {
    return absl::UnavailableError("");
  }
  absl::StatusOr<std::vector<PublicShard>> ListPublicShards() override {
    return std::vector<PublicShard>();
  }
  absl::StatusOr<watch::LinkedAccount> RedeemLink(const std::string& /*hash*/) override {
    return watch::LinkedAccount{};
  }

  absl::StatusOr<EventPage> ReadEvents(const EventQuery& query,
                                       absl::FunctionRef<void(std::string_view)> take) override {
    if (query.after == "now") return EventPage{.next = "end"};
    take(R"({"id":"1"})");
    if (query.after == "old") return absl::OutOfRangeError("reload the state");
    if (query.after == "broken") return absl::DataLossError("disk failed");
    if (query.topic == "nope") return absl::InvalidArgumentError("unknown topic");
    take(R"({"id":"2"})");
    return EventPage{Cat(query.after, "|", query.limit, "|", query.topic), true};
  }
  std::vector<std::string> ReasonsNotReady() override {
    const std::scoped_lock lock(mutex_);
    return reasons_;
  }
  void AddReason(const std::string& reason) {
    const std::scoped_lock lock(mutex_);
    reasons_.push_back(reason);
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> reasons_;
};

class Routes : public ::testing::Test {
 protected:
  transfer::WebReply Get(const std::string& target, const std::string& authorization = "Bearer r") {
    return transfer::WebClient::Ask(server_->address(),
                                    {target, {"Authorization: " + authorization}})
        .value();
  }

  FakeBackend backend_;
  std::unique_ptr<http::Server> server_ =
      http::Server::Start({"127.0.0.1", 0}, MakeRoutes(backend_, {"r", "a"})).value();
};

TEST_F(Routes, HealthAndReadinessAreOpen) {
  EXPECT_EQ(Get("/readyz", "").status, 200);
  backend_.AddReason("Kafka is unreachable");
  EXPECT_EQ(Get("/healthz?probe=1", "").status, 200);
  EXPECT_EQ(Get("/readyz", "").status, 503);
  EXPECT_THAT(Get("/readyz", "").body, HasSubstr("Kafka is unreachable"));
}

TEST_F(Routes, AllOfV1NeedsAToken) {
  for (const char* wrong : {"", "Bearer", "Bearer rr", "Basic r", "r"}) {
    const transfer::WebReply response = Get("/v1/events", wrong);
    EXPECT_EQ(response.status, 401) << wrong;
    EXPECT_THAT(response.headers, Contains(Pair("www-authenticate", StartsWith("Bearer"))));
  }
  EXPECT_EQ(Get("/v1/other", "").status, 401);
  EXPECT_EQ(Get("/v1/events", "bearer  a").status, 200);
}

TEST_F(Routes, EventsComeInPages) {
  EXPECT_EQ(Get("/v1/events").body,
            "{\"events\":[{\"id\":\"1\"},{\"id\":\"2\"}],\"next\":\"|1000|\",\"more\":true}\n");
  EXPECT_EQ(Get("/v1/events?after=now").body, "{\"events\":[],\"next\":\"end\",\"more\":false}\n");
  EXPECT_THAT(Get("/v1/events?after=a%2Db&limit=10000&topic=alerts&").body,
              HasSubstr("\"a-b|10000|alerts\""));
}

TEST_F(Routes, ErrorsNameTheirCause) {
  const std::vector<std::tuple<std::string, unsigned, std::string>> cases{
      {"/v1/events?limit=10001", 400, "1 to 10000"},
      {"/v1/events?limit=0", 400, "1 to 10000"},
      {"/v1/events?limit=%FF", 400, "\xEF\xBF\xBD"},
      {"/v1/events?limit=1&limit=2", 400, "twice"},
      {"/v1/events?after=%4", 400, "hex digits"},
      {"/v1/events?topics=alerts", 400, "nearest is topic"},
      {"/v1/events?topic=nope", 400, "unknown topic"},
      {"/v1/events?after=old", 410, "reload the state"},
      {"/v1/events?after=broken", 503, "disk failed"},
      {"/v1/event", 404, "nearest is /v1/events"}};
  for (const auto& [target, status, cause] : cases) {
    const transfer::WebReply response = Get(target);
    EXPECT_EQ(response.status, status) << target;
    EXPECT_THAT(response.body, StartsWith("{\"code\":"));
    EXPECT_THAT(response.body, HasSubstr(cause));
  }
}

TEST_F(Routes, TakesGetAndHeadOnly) {
  const http::Handler routes = MakeRoutes(backend_, {});
  EXPECT_EQ(routes({"HEAD", "/healthz"}).status, 200);
  const http::Response response = routes({"POST", "/healthz"});
  EXPECT_EQ(response.status, 405);
  EXPECT_THAT(response.headers, Contains(Pair("Allow", "GET, HEAD")));
}

}  // namespace
}  // namespace shardwire::api
