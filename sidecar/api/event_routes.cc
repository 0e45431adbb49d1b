// /v1/events and /v1/stream. A stream holds only its cursor, and reads the journal when its socket
// has room, so a slow reader costs no more than one chunk.
#include "absl/strings/numbers.h"
#include "api/call.h"
#include "base/status.h"
#include "event/batch.h"
#include "http/query.h"
#include "json/edit.h"
#include "json/writer.h"
#include "os/clock.h"

namespace shardwire::api {
namespace {

constexpr std::size_t kDefaultLimit = 1000;
constexpr std::size_t kMaxLimit = 10'000;
constexpr std::size_t kChunkBytes = 16 * kKiB;
constexpr std::chrono::seconds kKeepAlive(10);

class EventStream {
 public:
  EventStream(Backend& backend, EventQuery query) : backend_(backend), query_(std::move(query)) {}

  absl::StatusOr<http::StreamChunk> Read() {
    http::StreamChunk chunk;
    const auto add = [&chunk](std::string_view event) {
      chunk.bytes.append("id: ")
          .append(IdOf(event))
          .append("\ndata: ")
          .append(event)
          .append("\n\n");
    };
    SW_ASSIGN(EventPage page, backend_.ReadEvents(query_, add));
    query_.after = std::move(page.next);
    chunk.more = page.more;
    // An id with no data moves a client's place, so that a quiet topic's cursor does not grow old.
    if (chunk.bytes.empty() && Uptime() >= keep_alive_at_)
      chunk.bytes = Cat(": waiting\nid: ", query_.after, "\n\n");
    if (!chunk.bytes.empty()) keep_alive_at_ = Uptime() + kKeepAlive;
    return chunk;
  }

  // A client that reconnects is told why, by the status of the reply.
  http::StreamChunk operator()() { return Read().value_or(http::StreamChunk{.ended = true}); }

 private:
  Backend& backend_;
  EventQuery query_;
  Millis keep_alive_at_{};
};

}  // namespace

absl::StatusOr<std::size_t> ParseLimit(const std::string& text) {
  if (text.empty()) return kDefaultLimit;
  std::size_t limit = 0;
  if (absl::SimpleAtoi(text, &limit) && limit >= 1 && limit <= kMaxLimit) return limit;
  return Invalid("limit \"", text, "\" is not a whole number from 1 to ", kMaxLimit);
}

Answer Events(const Call& call) {
  SW_ASSIGN(http::Query query, http::ParseQuery(call.query, {"after", "limit", "topic", "items"}));
  SW_ASSIGN(const bool with_items, WantsItems(query));
  SW_ASSIGN(const std::size_t limit, ParseLimit(query["limit"]));
  http::Response response;
  JsonWriter json(response.body);
  const auto add = [&](std::string_view event) {
    json.Raw(with_items ? event : WithoutItems(event));
  };
  json.BeginObject().BeginArray("events");
  SW_ASSIGN(const EventPage page,
            call.backend.ReadEvents({query["after"], limit, query["topic"]}, add));
  json.EndArray().Field("next", page.next).Field("more", page.more).EndObject();
  response.body += '\n';
  return response;
}

Answer Stream(const Call& call) {
  SW_ASSIGN(http::Query query, http::ParseQuery(call.query, {"after", "topic"}));
  const std::string& resumed = call.request.last_event_id;
  EventStream stream(call.backend, {resumed.empty() ? query["after"] : resumed, kMaxLimit,
                                    query["topic"], kChunkBytes});
  SW_ASSIGN(http::StreamChunk first, stream.Read());
  return http::Response{.content_type = "text/event-stream",
                        .headers = {{"X-Accel-Buffering", "no"}},
                        .body = std::move(first.bytes),
                        .stream = std::move(stream)};
}

}  // namespace shardwire::api
