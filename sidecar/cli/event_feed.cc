#include "cli/event_feed.h"

#include <thread>

#include "absl/strings/ascii.h"
#include "api/tokens.h"
#include "base/log.h"
#include "base/status.h"
#include "json/fields.h"
#include "os/file.h"
#include "os/process.h"
#include "transfer/web_client.h"

namespace shardwire::cli {
namespace {

constexpr Millis kPollPause(200);
constexpr Millis kFirstAnswerPatience(3000);
constexpr std::size_t kMaxEventBytes = 4 * kMiB;

struct Page {
  std::vector<std::string_view> events;  // The sidecar's own bytes, within the body.
  std::string next;
  bool more = false;
};

absl::StatusOr<Page> ParsePage(std::string& body) {
  body.reserve(body.size() + simdjson::SIMDJSON_PADDING);
  try {
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(body);
    Page page;
    for (simdjson::ondemand::object event : document["events"]) {
      page.events.push_back(event.raw_json().value());
    }
    page.next = document["next"].get_string().value();
    page.more = document["more"].get_bool().value();
    return page;
  } catch (const simdjson::simdjson_error& error) {
    return Failure("the answer is not a page of events: ", error.what());
  }
}

absl::Status Refusal(const Address& address, const transfer::WebReply& response) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  const bool parsed = parser.parse(response.body).get(root) == simdjson::SUCCESS;
  return Failure(address.ToString(), " answered ", response.status, ": ",
                 parsed ? Printable(Fields(root).Text("message")) : "is it a sidecar's --http?");
}

}  // namespace

absl::Status ReadEventFile(const std::string& path, TakeEvent take) {
  std::string line;
  std::size_t number = 1;
  absl::Status status;
  const auto finish_line = [&] {
    const std::string_view event = Std(absl::StripAsciiWhitespace(Absl(WithoutBom(line))));
    if (!event.empty()) status = take(event);
    if (status.ok()) ++number;
    line.clear();
  };
  SW_TRY(ReadChunks(path, [&](std::string_view chunk) {
    while (status.ok() && !chunk.empty()) {
      const std::size_t end = chunk.find('\n');
      if (line.append(chunk.substr(0, end)).size() > kMaxEventBytes) {
        status = Failure("the line is over ", kMaxEventBytes / kMiB, " MiB");
      }
      if (!status.ok() || end == std::string_view::npos) break;
      chunk.remove_prefix(end + 1);
      finish_line();
    }
    return status.ok();
  }));
  if (status.ok()) finish_line();
  return Within(Cat(path, ":", number), status);
}

absl::Status FollowSidecar(const Address& address, const std::string& data_dir, bool from_start,
                           TakeEvent take) {
  SW_ASSIGN(std::string token, api::FindToken(api::Access::kRead, data_dir));
  const auto give_up_at = std::chrono::steady_clock::now() + kFirstAnswerPatience;
  std::string cursor = from_start ? "" : "now";
  bool ever_answered = false;
  bool away = false;

  while (!StopRequested()) {
    auto response = transfer::WebClient::Ask(
        address, {"/v1/events?after=" + cursor, {"Authorization: Bearer " + token}});
    if (!response.ok() || response->status >= 500) {
      absl::Status cause = response.ok() ? Refusal(address, *response) : response.status();
      if (!ever_answered && std::chrono::steady_clock::now() > give_up_at) return cause;
      if (ever_answered && !std::exchange(away, true)) log::Warning(cause.message(), "; waiting");
    } else if (response->status == 401) {
      // A sidecar that comes back on a new data folder has new tokens.
      SW_ASSIGN(std::string current, api::FindToken(api::Access::kRead, data_dir));
      if (current == token) return Refusal(address, *response);
      token = std::move(current);
    } else if (response->status == 410) {
      log::Warning("the journal no longer holds this place, so events may have been missed; ",
                   "going on from the oldest kept");
      cursor.clear();
    } else if (response->status == 200) {
      if (std::exchange(away, false)) log::Info("the sidecar is back");
      ever_answered = true;
      SW_ASSIGN(const Page page, ParsePage(response->body));
      for (const std::string_view event : page.events) SW_TRY(take(event));
      cursor = page.next;
      if (page.more) continue;
    } else {
      return Refusal(address, *response);
    }
    std::this_thread::sleep_for(kPollPause);
  }
  return absl::OkStatus();
}

}  // namespace shardwire::cli
