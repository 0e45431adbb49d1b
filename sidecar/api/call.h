// What a route's handler is given, and what the handlers share.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "api/backend.h"
#include "http/message.h"
#include "http/query.h"
#include "http/rate_limit.h"
#include "json/writer.h"

namespace shardwire::api {

// What the routes remember between requests.
struct Guards {
  http::RateLimit wrong_codes{10, std::chrono::minutes(1)};
  http::RateLimit public_requests{60, Millis(100)};
};

struct Call {
  Backend& backend;
  const http::Request& request;
  std::string_view rest;  // Of the path, where the route's own ends in a slash.
  std::string_view query;
  Guards& guards;
  bool is_limited = false;  // It has been given one turn of `public_requests`.
};

using Answer = absl::StatusOr<http::Response>;

http::Response Failed(const absl::Status& status);
http::Response TooManyRequests(Millis wait, std::string_view why);
http::Response JsonObject(absl::FunctionRef<void(JsonWriter&)> write_members);
// Lets the client ask whether the body, as it is so far, has changed.
void SetEtag(http::Response& response);
void WriteProbe(const control::ProbeStatus& probe, JsonWriter& json);

// Empty for the default.
absl::StatusOr<std::size_t> ParseLimit(const std::string& text);
absl::StatusOr<bool> WantsItems(http::Query& given);

Answer Events(const Call& call);
Answer Stream(const Call& call);
Answer Houses(const Call& call);
Answer Vendors(const Call& call);
Answer Alerts(const Call& call);
Answer Notices(const Call& call);
Answer RedeemLink(const Call& call);
Answer Subscriptions(const Call& call);
Answer Unsubscribe(const Call& call);
Answer Deliveries(const Call& call);
Answer Logins(const Call& call);
Answer RejectionCauses(const Call& call);
Answer Rejections(const Call& call);
Answer Page(const Call& call);
Answer PageScript(const Call& call);
Answer PageStyle(const Call& call);
Answer MarketPage(const Call& call);
Answer Asset(const Call& call);
Answer MarketSearch(const Call& call);
Answer PublicProperties(const Call& call);
Answer PublicShards(const Call& call);
Answer TopicState(const Call& call);
Answer Summary(const Call& call);
Answer StatusReport(const Call& call);
Answer Metrics(const Call& call);
Answer ListOptions(const Call& call);
Answer SetOptions(const Call& call);
Answer SaveOptions(const Call& call);
Answer RunProbe(const Call& call);
Answer Republish(const Call& call);
Answer ForgetShard(const Call& call);
Answer EraseAccount(const Call& call);
Answer CleanupReport(const Call& call);
Answer StoreFolder(const Call& call);

// Each thing's count under `things`. Houses and vendors also stand by themselves.
inline void WriteCounts(const std::map<Symbol, std::int64_t>& things, JsonWriter& json) {
  for (const char* name : {"houses", "vendors"})
    json.Field(name, things.contains(Symbol(name)) ? things.at(Symbol(name)) : 0);
  json.BeginObject("things");
  for (const auto& [name, count] : things) json.Field(name.view(), count);
  json.EndObject();
}

}  // namespace shardwire::api
