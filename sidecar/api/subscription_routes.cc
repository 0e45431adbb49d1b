// /v1/subscriptions and /v1/unsubscribe. An address leaves only masked.
#include "api/call.h"
#include "base/status.h"

namespace shardwire::api {
namespace {

JsonWriter& WriteDestination(const notify::Destination& to, JsonWriter& json) {
  return json.Field("way", NameOf(to.channel)).Field("to", to.Masked());
}

void WriteSubscriber(const notify::Subscriber& subscriber, JsonWriter& json) {
  json.Field("subscribed", subscriber.subscription.has_value());
  if (const auto& subscription = subscriber.subscription) {
    WriteDestination(subscription->to, json)
        .Field("since", subscription->since)
        .Field("toldAt", subscription->told_at)
        .FieldUnlessEmpty("told", subscription->told_what)
        .Field("newsAt", subscription->news_at)
        .BeginArray("leftOut");
    for (const std::string& id : subscription->left_out) json.Value(id);
    json.EndArray();
  } else if (subscriber.remark) {
    json.Field("ended", subscriber.remark->text);
  }
  if (const auto& code = subscriber.code) {
    WriteDestination(code->to, json.BeginObject("code"))
        .Field("sent", code->sent)
        .Field("expiresAt", code->expires_at)
        .FieldUnlessEmpty("failure", code->failure)
        .EndObject();
  }
  if (subscriber.is_refused()) json.Field("refusal", subscriber.refusal);
}

absl::StatusOr<notify::Account> AccountIn(const Call& call) {
  SW_ASSIGN(http::Query query, http::ParseQuery(call.query, {"acct", "shard"}));
  if (query["acct"].empty()) return Invalid("acct is required");
  return notify::Account{query["shard"], LowerCase(query["acct"])};
}

JsonWriter& BeginAccount(const notify::Account& account, JsonWriter& json) {
  return json.BeginObject().Field("shard", account.shard).Field("acct", account.acct);
}

}  // namespace

Answer Subscriptions(const Call& call) {
  SW_ASSIGN(const notify::Account wanted,
            call.query == "refused=true" ? notify::Account() : AccountIn(call));
  return JsonObject([&](JsonWriter& json) {
    json.BeginArray("items");
    for (const auto& [account, subscriber] : call.backend.FindSubscribers(wanted)) {
      WriteSubscriber(subscriber, BeginAccount(account, json));
      json.EndObject();
    }
    json.EndArray();
  });
}

Answer Unsubscribe(const Call& call) {
  SW_ASSIGN(const notify::Account wanted, AccountIn(call));
  SW_ASSIGN(const auto ended, call.backend.Unsubscribe(wanted.shard, wanted.acct));
  return JsonObject([&](JsonWriter& json) {
    json.BeginArray("items");
    for (const notify::Account& account : ended) BeginAccount(account, json).EndObject();
    json.EndArray();
  });
}

}  // namespace shardwire::api
