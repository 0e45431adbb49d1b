// /v1/houses, /v1/vendors, /v1/alerts, /v1/notices, /v1/state/TOPIC, /v1/logins,
// /v1/deliveries, /v1/rejections and /v1/summary.
#include "api/call.h"
#include "base/status.h"
#include "config/toml_file.h"
#include "event/own_kinds.h"
#include "event/subject.h"
#include "http/query.h"
#include "json/writer.h"

namespace shardwire::api {
namespace {

using What = watch::StateQuery::What;

constexpr std::size_t kMaxSoughtBytes = kKiB;

absl::StatusOr<std::optional<Instant>> InstantIn(http::Query& given, const std::string& name) {
  if (!given.contains(name)) return std::nullopt;
  const absl::StatusOr<Instant> at = ParseInstant(given[name]);
  if (!at.ok()) return Invalid(name, " \"", given[name], "\" ", at.status().message());
  return *at;
}

absl::StatusOr<watch::StateQuery> ParseStateQuery(std::string_view text, What what) {
  std::vector<std::string_view> known = {"after",  "limit", "shard",     "acct", "map",
                                         "serial", "key",   "dueBefore", "q"};
  if (what == What::kThings) known.insert(known.end(), {"stage", "items"});
  if (what == What::kAlerts) known.insert(known.end(), {"rule", "order"});
  if (what == What::kNotices) known = {"after", "limit", "shard", "acct", "newsAfter", "q"};
  if (what == What::kLogins) known = {"shard", "acct"};
  if (what == What::kRejectionCauses) known = {"shard"};
  if (what == What::kRejections) known.clear();
  SW_ASSIGN(http::Query given, http::ParseQuery(text, known));
  // A website whose visitor has no account name must not be handed everyone's houses.
  for (const auto& [name, value] : given) {
    if (value.empty() && name != "after") return Invalid(name, " is empty; leave it out for all");
  }
  if (what == What::kLogins && !given.contains("acct")) return Invalid("acct is required");
  if (given["q"].size() > kMaxSoughtBytes) return Invalid("q is over ", kMaxSoughtBytes, " bytes");
  if (given.contains("order") && given["order"] != "urgency")
    return Invalid("order takes only \"urgency\"; leave it out for the order of alertId");
  watch::StateQuery query{.what = what,
                          .after = given["after"],
                          .shard = given["shard"],
                          .acct = LowerCase(given["acct"]),
                          .map = given["map"],
                          .text = LowerCase(given["q"]),
                          .key = given["key"],
                          .stage = given["stage"],
                          .rule = given["rule"],
                          .by_urgency = given.contains("order")};
  SW_ASSIGN(query.limit, ParseLimit(given["limit"]));
  SW_ASSIGN(query.with_items, WantsItems(given));
  if (const std::string serial = given["serial"]; !serial.empty()) {
    const std::optional<Serial> parsed = ParseSerial(serial);
    if (!parsed) return Invalid("serial \"", serial, "\" is not 0x and 1 to 8 hex digits");
    query.key = FormatSerial(*parsed);
  }
  SW_ASSIGN(query.due_before, InstantIn(given, "dueBefore"));
  SW_ASSIGN(query.news_after, InstantIn(given, "newsAfter"));
  return query;
}

Answer List(const Call& call, What what, std::string_view thing = {}) {
  SW_ASSIGN(watch::StateQuery query, ParseStateQuery(call.query, what));
  query.thing = thing;
  query.topic = call.rest;
  http::Response response;
  JsonWriter json(response.body);
  json.BeginObject().BeginArray("items");
  SW_ASSIGN(const StatePage page,
            call.backend.ReadState(query, [&json](std::string_view event) { json.Raw(event); }));
  json.EndArray().OwnKey("next").Raw(page.next ? JsonString(*page.next) : "null");
  SetEtag(response);  // The cursor moves with every heartbeat, and an older one serves as well.
  json.Field("cursor", page.cursor).EndObject();
  response.body += '\n';
  return response;
}

}  // namespace

absl::StatusOr<bool> WantsItems(http::Query& given) {
  const absl::StatusOr<bool> items =
      given.contains("items") ? config::ParseBool(given["items"]) : true;
  SW_TRY(Within("items", items.status()));
  return *items;
}

Answer Houses(const Call& call) { return List(call, What::kThings, "houses"); }
Answer Vendors(const Call& call) { return List(call, What::kThings, "vendors"); }
Answer Alerts(const Call& call) { return List(call, What::kAlerts); }

Answer Notices(const Call& call) { return List(call, What::kNotices); }
Answer TopicState(const Call& call) {
  return List(call, call.rest == kNoticesTopic ? What::kNotices : What::kThings);
}
Answer Logins(const Call& call) { return List(call, What::kLogins); }
Answer RejectionCauses(const Call& call) { return List(call, What::kRejectionCauses); }
Answer Rejections(const Call& call) { return List(call, What::kRejections); }

Answer Deliveries(const Call& call) {
  SW_ASSIGN(http::Query query, http::ParseQuery(call.query, {"acct"}));
  if (query["acct"].empty()) return Invalid("acct is required");
  return JsonObject([&](JsonWriter& json) {
    json.BeginArray("items");
    for (const auto& [news, outputs] : call.backend.TraceNews(LowerCase(query["acct"]))) {
      json.BeginObject().Field("shard", news.shard).BeginArray("waiting");
      for (const watch::AccountNews::Waiting& one : news.waiting) {
        json.BeginObject().Field("alertId", one.alert_id).Field("until", one.until);
        json.Field("quiet", one.for_quiet)
            .FieldUnlessEmpty("heldBecause", one.held_because)
            .EndObject();
      }
      json.EndArray().BeginArray("outputs");
      for (const Delivery::Output& one : outputs) {
        json.BeginObject().Field("kind", one.kind).FieldUnlessEmpty("name", one.name);
        json.Field("delivered", one.delivered)
            .FieldUnlessEmpty("trouble", ValidUtf8(one.trouble, kKiB))
            .EndObject();
      }
      json.EndArray().EndObject();
    }
    json.EndArray();
  });
}

Answer Summary(const Call& call) {
  SW_TRY(http::ParseQuery(call.query, {}).status());
  SW_ASSIGN(const watch::WorldSummary summary, call.backend.Summarise());
  http::Response response;
  JsonWriter json(response.body);
  json.BeginObject();
  for (const auto& [title, counts] : summary.things) {
    json.BeginObject(title);
    for (const auto& [name, count] : counts) json.Key(name).Value(count);
    json.EndObject();
  }
  json.BeginObject("alertsByRule");
  for (const auto& [rule, count] : summary.alerts_by_rule) json.Field(rule, count);
  json.EndObject().EndObject();
  response.body += '\n';
  return response;
}

}  // namespace shardwire::api
