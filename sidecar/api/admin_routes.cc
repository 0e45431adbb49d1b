// /v1/republish, and the clean-ups. Each starts with a POST, and is followed with GET.

#include "api/call.h"
#include "base/status.h"
#include "config/toml_file.h"
#include "event/subject.h"
#include "http/query.h"

namespace shardwire::api {
namespace {

absl::StatusOr<bool> Switch(http::Query& query, const std::string& name) {
  if (!query.contains(name)) return false;
  const absl::StatusOr<bool> on = config::ParseBool(query[name]);
  return on.ok() ? on : Within(name, on.status());
}

Answer Report(const absl::StatusOr<upkeep::CleanupProgress>& progress) {
  SW_TRY(progress.status());
  return JsonObject([&](JsonWriter& json) {
    json.Field("done", progress->done)
        .Field("events", progress->events)
        .FieldUnlessEmpty("failure", ValidUtf8(progress->failure, kKiB))
        .FieldUnlessEmpty("waitsFor", ValidUtf8(progress->waits_for, kKiB));
    WriteCounts(progress->things, json);
  });
}

}  // namespace

Answer Republish(const Call& call) {
  SW_ASSIGN(http::Query query, http::ParseQuery(call.query, {"brokers", "prefix", "prune"}));
  SW_ASSIGN(const bool prune, Switch(query, "prune"));
  std::optional<KafkaTarget> start;
  if (call.request.method == "POST") start = {query["brokers"], query["prefix"], prune};
  SW_ASSIGN(const RepublishProgress progress, call.backend.Republish(start));
  return JsonObject([&](JsonWriter& json) {
    json.Field("done", progress.done)
        .Field("events", progress.events)
        .Field("pruned", progress.pruned)
        .FieldUnlessEmpty("trouble", progress.trouble);
  });
}

Answer ForgetShard(const Call& call) {
  SW_ASSIGN(http::Query query, http::ParseQuery(call.query, {"shard", "dryRun"}));
  SW_ASSIGN(const bool dry_run, Switch(query, "dryRun"));
  return Report(call.backend.CleanUp(upkeep::Cleanup{.shard = query["shard"]}, dry_run));
}

Answer EraseAccount(const Call& call) {
  SW_ASSIGN(http::Query query, http::ParseQuery(call.query, {"acct", "shard", "dryRun"}));
  SW_ASSIGN(const bool dry_run, Switch(query, "dryRun"));
  const std::string acct = query["acct"];
  if (acct.empty() || ValidUtf8(acct, kMaxSubjectBytes) != acct)
    return Invalid("the account's name is 1 to ", kMaxSubjectBytes, " bytes of UTF-8");
  return Report(call.backend.CleanUp(upkeep::Cleanup{query["shard"], LowerCase(acct)}, dry_run));
}

Answer CleanupReport(const Call& call) {
  SW_TRY(http::ParseQuery(call.query, {}).status());
  return Report(call.backend.CleanUp(std::nullopt, false));
}

Answer StoreFolder(const Call& call) {
  return JsonObject([&](JsonWriter& json) { json.Field("dataDir", call.backend.DataFolder()); });
}

}  // namespace shardwire::api
