#include "event/event_log.h"

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/text.h"

namespace shardwire {
namespace {

// Readers load a batch whole, and a page of the market reads fifty. Smaller ones compress worse.
constexpr std::size_t kBatchBytes = 60 * kKiB;
constexpr std::size_t kUsualEventBytes = 4 * kKiB;

}  // namespace

EventLog::EventLog(Cursor last)
    : opening_(Cat(kBeforeId, Cursor::Prefix(last.epoch))),
      last_(last),
      last_news_(last.position) {}

Batch& EventLog::NextBatch() {
  ++last_.position;
  if (pending_.empty() || pending_.back().bytes.size() >= kBatchBytes) {
    pending_.push_back({.first = last_.position});
    pending_.back().bytes.reserve(kBatchBytes + kUsualEventBytes);
  }
  return pending_.back();
}

Position EventLog::Append(const Envelope& envelope,
                          absl::FunctionRef<void(JsonWriter&)> write_data) {
  Batch& batch = NextBatch();
  Route route = envelope.route;
  std::string own_key;
  if (envelope.keyed_by_id) {
    route.subject = own_key = "#" + last_.ToString();
  }
  last_record_ = batch.Append(route, [&](std::string& out) {
    // Ids, shard names and kinds hold nothing that JSON would escape.
    absl::StrAppend(&out, opening_, last_.position, Absl(kBeforeShard), Absl(envelope.route.shard),
                    Absl(kBeforeType), Absl(envelope.type), "\",");
    JsonWriter(out)
        .FieldUnlessEmpty("subject", envelope.route.subject)
        .Field("time", envelope.time);
    if (envelope.protocol != 0) {
      absl::StrAppend(&out, R"(,"dataschema":"urn:shardwire:v)", envelope.protocol, ":",
                      Absl(envelope.type), "\"");
    }
    out.append(R"(,"data":)");
    JsonWriter data(out);
    write_data(data);
    out.push_back('}');
  });
  if (envelope.type != "server.heartbeat") last_news_ = last_.position;
  return last_.position;
}

void EventLog::AppendAgain(const Record& old, Origin origin) {
  Route route = old.route();
  route.origin = origin;
  const Cursor id{last_.epoch, last_.position + 1};
  Append(route,
         Cat(kBeforeId, id.ToString(), old.event.substr(kBeforeId.size() + old.id().size())));
}

std::vector<SharedBatch> EventLog::TakePending() {
  std::vector<SharedBatch> taken;
  taken.reserve(pending_.size());
  for (Batch& batch : pending_) taken.push_back(std::make_shared<const Batch>(std::move(batch)));
  pending_.clear();
  return taken;
}

std::size_t EventLog::pending_bytes() const {
  std::size_t bytes = 0;
  for (const Batch& batch : pending_) bytes += batch.bytes.size();
  return bytes;
}

}  // namespace shardwire
