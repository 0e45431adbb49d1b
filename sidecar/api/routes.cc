#include "api/routes.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "api/call.h"
#include "base/status.h"
#include "http/query.h"
#include "http/thrift.h"
#include "json/writer.h"
#include "os/clock.h"
#include "os/secret.h"
#include "store/database.h"

namespace shardwire::api {
namespace {

constexpr std::string_view kPublicPaths = "/v1/public/";

Answer Health(const Call& /*call*/) { return http::Response{.body = "{\"status\":\"ok\"}\n"}; }

Answer Readiness(const Call& call) {
  const std::vector<std::string> reasons = call.backend.ReasonsNotReady();
  if (reasons.empty()) return http::Response{.body = "{\"status\":\"ready\"}\n"};
  return http::ErrorResponse(503, "not-ready", absl::StrJoin(reasons, "; "));
}

// A route that reads the disk or asks the intake thread must not hold up the server's own thread.
enum class Lane { kWorker, kAtOnce };

struct Route {
  std::string_view method;  // GET answers HEAD too.
  std::string_view path;    // One with a slash after a name takes all that begins so.
  Access access;
  Answer (*answer)(const Call&);
  Lane lane = Lane::kWorker;

  bool Takes(std::string_view asked) const {
    return path.size() > 1 && path.ends_with('/') ? asked.starts_with(path) : asked == path;
  }
  bool IsForPlayers() const {
    return access == Access::kPublic || answer == MarketPage || answer == Asset;
  }
};

// What one port serves.
struct Site {
  Backend& backend;
  Tokens tokens;
  Documents documents;
  Access anybody = Access::kOpen;
  bool players_only = false;
  Guards guards;
};

constexpr std::array kRoutes{
    Route{"GET", "/", Access::kOpen, Page, Lane::kAtOnce},
    Route{"GET", "/page.js", Access::kOpen, PageScript, Lane::kAtOnce},
    Route{"GET", "/page.css", Access::kOpen, PageStyle, Lane::kAtOnce},
    Route{"GET", "/market", Access::kOpen, MarketPage, Lane::kAtOnce},
    Route{"GET", "/assets/", Access::kOpen, Asset, Lane::kAtOnce},
    Route{"GET", "/v1/public/market", Access::kPublic, MarketSearch},
    Route{"GET", "/v1/public/properties", Access::kPublic, PublicProperties},
    Route{"GET", "/v1/public/shards", Access::kPublic, PublicShards},
    Route{"GET", "/healthz", Access::kOpen, Health, Lane::kAtOnce},
    Route{"GET", "/readyz", Access::kOpen, Readiness, Lane::kAtOnce},
    Route{"GET", "/metrics", Access::kOpen, Metrics},
    Route{"GET", "/v1/events", Access::kRead, Events},
    Route{"GET", "/v1/stream", Access::kRead, Stream, Lane::kAtOnce},
    Route{"GET", "/v1/houses", Access::kRead, Houses},
    Route{"GET", "/v1/vendors", Access::kRead, Vendors},
    Route{"GET", "/v1/alerts", Access::kRead, Alerts},
    Route{"GET", "/v1/notices", Access::kRead, Notices},
    Route{"GET", "/v1/state/", Access::kRead, TopicState},
    Route{"POST", "/v1/links", Access::kRead, RedeemLink},
    Route{"GET", "/v1/subscriptions", Access::kRead, Subscriptions},
    Route{"POST", "/v1/unsubscribe", Access::kAdmin, Unsubscribe},
    Route{"GET", "/v1/deliveries", Access::kRead, Deliveries},
    Route{"GET", "/v1/logins", Access::kRead, Logins},
    Route{"GET", "/v1/rejections", Access::kRead, Rejections},
    Route{"GET", "/v1/rejections/causes", Access::kRead, RejectionCauses},
    Route{"GET", "/v1/summary", Access::kRead, Summary},
    Route{"GET", "/v1/status", Access::kRead, StatusReport},
    Route{"GET", "/v1/options", Access::kRead, ListOptions},
    Route{"POST", "/v1/options", Access::kAdmin, SetOptions},
    Route{"POST", "/v1/options/save", Access::kAdmin, SaveOptions},
    Route{"POST", "/v1/probe", Access::kAdmin, RunProbe},
    Route{"GET", "/v1/republish", Access::kAdmin, Republish},
    Route{"POST", "/v1/republish", Access::kAdmin, Republish},
    Route{"POST", "/v1/forget", Access::kAdmin, ForgetShard},
    Route{"POST", "/v1/erase", Access::kAdmin, EraseAccount},
    Route{"GET", "/v1/cleanup", Access::kAdmin, CleanupReport},
    Route{"GET", "/v1/store", Access::kAdmin, StoreFolder},
};

Access Granted(const http::Request& request, const Tokens& tokens) {
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view header = request.authorization;
  if (!absl::StartsWithIgnoreCase(header, kScheme)) return Access::kOpen;
  const std::string_view offered = Std(absl::StripAsciiWhitespace(header.substr(kScheme.size())));
  if (offered.empty()) return Access::kOpen;
  if (SameSecret(offered, tokens.admin)) return Access::kAdmin;
  return SameSecret(offered, tokens.read) ? Access::kRead : Access::kOpen;
}

http::Response Unauthorized(const http::Request& request) {
  http::Response response = http::ErrorResponse(
      401, "unauthorized",
      Cat(request.authorization.empty() ? "no token was sent" : "the token is not this sidecar's",
          "; send \"Authorization: Bearer TOKEN\" with SHARDWIRE_READ_TOKEN, or else read.token "
          "from the data folder"));
  response.headers.emplace_back("WWW-Authenticate", "Bearer realm=\"shardwire\"");
  return response;
}

http::Response Run(const Route& route, const Call& call) {
  Answer answer = route.answer(call);
  return answer.ok() ? http::Thrifty(call.request, *std::move(answer)) : Failed(answer.status());
}

http::Response Serve(Site& site, const Route& route, const http::Request& request,
                     std::string_view rest, std::string_view query, bool is_limited) {
  if (route.lane == Lane::kAtOnce)
    return Run(route, {site.backend, request, rest, query, site.guards});
  const Millis patient_until = Uptime() + std::chrono::seconds(2);
  return {.later = [&site, &route, request, patient_until, is_limited, rest = Cat(rest),
                    query = Cat(query)]() -> std::optional<http::Response> {
    http::Response response =
        Run(route, {site.backend, request, rest, query, site.guards, is_limited});
    // A small market is built in a moment.
    if (response.status == 503 && route.access == Access::kPublic && Uptime() < patient_until)
      return std::nullopt;
    return response;
  }};
}

http::Response Dispatch(Site& site, const http::Request& request) {
  const Documents& documents = site.documents;
  const std::string_view target = request.target;
  const std::string_view path = target.substr(0, target.find('?'));
  const std::string_view query = target.substr(std::min(target.size(), path.size() + 1));
  const std::string_view method = request.method == "HEAD" ? "GET" : request.method.c_str();
  const Access granted = std::max(Granted(request, site.tokens), site.anybody);
  const Access least = path.starts_with(kPublicPaths) ? Access::kPublic : Access::kRead;
  if (path.starts_with("/v1/") && granted < least && !site.players_only)
    return Unauthorized(request);
  if (granted == Access::kPublic && least == Access::kPublic) {
    if (method == "OPTIONS")
      return {.headers = {{"Access-Control-Allow-Headers", "If-None-Match"}}};
    if (const Millis wait = site.guards.public_requests.Take(request.client, Uptime());
        wait > Millis(0))
      return TooManyRequests(wait, "too many requests");
  }

  // The address is relative, for a proxy that serves all this under a path of its own.
  if (method == "GET" && (path == "/market/" || (path == "/" && site.players_only))) {
    return {.status = 302,
            .headers = {
                {"Location", Cat(path == "/" ? "" : "../", "market", target.substr(path.size()))}}};
  }

  std::vector<std::string_view> paths;
  std::string allowed;
  if (const auto document = documents.find(path); document != documents.end()) {
    if (method == "GET") return http::Thrifty(request, {.body = document->second});
    allowed = "GET, HEAD";
  }
  for (const Route& route : kRoutes) {
    if (site.players_only && !route.IsForPlayers()) continue;
    paths.push_back(route.path);
    if (!route.Takes(path)) continue;
    if (route.method != method) {
      allowed += Cat(allowed.empty() ? "" : ", ", route.method);
      if (route.method == "GET") allowed += ", HEAD";
      continue;
    }
    if (granted < route.access)
      return http::ErrorResponse(403, "forbidden", "send the admin token");
    return Serve(site, route, request, path.substr(route.path.size()), query,
                 granted == Access::kPublic);
  }
  if (allowed.empty()) {
    for (const auto& document : documents) paths.push_back(document.first);
    return http::ErrorResponse(
        404, "not-found", Cat("no route is ", path, "; the nearest is ", Nearest(path, paths)));
  }
  http::Response response =
      http::ErrorResponse(405, "method-not-allowed", Cat(path, " takes ", allowed));
  response.headers.emplace_back("Allow", allowed);
  return response;
}

// A page of any other site may read what is public, its failures too.
http::Response ForAnyOrigin(http::Response response) {
  response.headers.emplace_back("Access-Control-Allow-Origin", "*");
  response.headers.emplace_back("Access-Control-Expose-Headers", "ETag, Retry-After");
  if (!response.later) return response;
  return {.later = [later = std::move(response.later)]() -> std::optional<http::Response> {
    std::optional<http::Response> answer = later();
    return answer ? ForAnyOrigin(*std::move(answer)) : answer;
  }};
}

http::Handler HandlerOf(const std::shared_ptr<Site>& site) {
  return [site](const http::Request& request) {
    const bool is_open =
        site->anybody == Access::kPublic && request.target.starts_with(kPublicPaths);
    return is_open ? ForAnyOrigin(Dispatch(*site, request)) : Dispatch(*site, request);
  };
}

}  // namespace

void SetEtag(http::Response& response) {
  response.etag = Cat(absl::Hex(store::Checksum(response.body, 0)));
}

http::Response JsonObject(absl::FunctionRef<void(JsonWriter&)> write_members) {
  http::Response response;
  JsonWriter json(response.body);
  write_members(json.BeginObject());
  json.EndObject();
  response.body += '\n';
  return response;
}

http::Response TooManyRequests(Millis wait, std::string_view why) {
  const std::int64_t seconds = std::chrono::ceil<std::chrono::seconds>(wait).count();
  http::Response response =
      http::ErrorResponse(429, "too-many-requests", Cat(why, "; try again in ", seconds, " s"));
  response.headers.emplace_back("Retry-After", Cat(seconds));
  return response;
}

http::Response Failed(const absl::Status& status) {
  const std::string_view message = Std(status.message());
  if (absl::IsOutOfRange(status)) return http::ErrorResponse(410, "cursor-gone", message);
  if (absl::IsInvalidArgument(status)) return http::ErrorResponse(400, "bad-request", message);
  if (absl::IsNotFound(status)) return http::ErrorResponse(404, "not-found", message);
  return http::ErrorResponse(503, "unavailable", message);
}

http::Handler MakeRoutes(Backend& backend, Tokens tokens, Documents documents, bool is_public) {
  // NOLINTNEXTLINE(modernize-make-shared): Clang 14 cannot make an aggregate that way.
  return HandlerOf(std::shared_ptr<Site>(new Site{backend, std::move(tokens), std::move(documents),
                                                  is_public ? Access::kPublic : Access::kOpen}));
}

http::Handler MakePublicRoutes(Backend& backend) {
  // NOLINTNEXTLINE(modernize-make-shared)
  return HandlerOf(std::shared_ptr<Site>(
      new Site{.backend = backend, .anybody = Access::kPublic, .players_only = true}));
}

}  // namespace shardwire::api
