#include "api/state_pages.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "json/edit.h"
#include "json/writer.h"
#include "watch/queries.h"

namespace shardwire::api {
namespace {

constexpr std::size_t kMaxStatePageBytes = kMiB;

std::vector<std::size_t> ByPosition(std::span<const watch::Selected> items) {
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [items](std::size_t index) { return items[index].position; });
  return order;
}

// It reads many at a time, until there is one more than the page takes.
absl::Status KeepMatches(store::Reader& reader, const watch::StateQuery& query,
                         std::vector<watch::Selected>& items) {
  constexpr std::size_t kAtOnce = 8192;
  simdjson::dom::parser parser;
  std::vector<watch::Selected> matches;
  for (std::span rest(items); !rest.empty() && matches.size() <= query.limit;) {
    const std::span some = rest.first(std::min(rest.size(), kAtOnce));
    rest = rest.subspan(some.size());
    for (const std::size_t index : ByPosition(some)) {
      const Position position = std::exchange(some[index].position, 0);
      SW_TRY(
          reader
              .ReadOne(
                  position,
                  [&](const Record& record) {
                    if (record.is_event() &&
                        watch::EventMatches(
                            Fields(parser.parse(record.event.data(), record.event.size()).value())
                                .Object("data"),
                            some[index], query))
                      some[index].position = position;
                  })
              .status());
    }
    std::ranges::copy_if(some, std::back_inserter(matches), &watch::Selected::position);
  }
  items = std::move(matches);
  return absl::OkStatus();
}

// The events of the first items, up to the one that fills the page. They are read in the journal's
// order, so that each batch is unpacked once. One that is gone by now is left empty: an event after
// the page's cursor has replaced it.
absl::StatusOr<std::vector<std::string>> LoadEvents(store::Reader& reader,
                                                    std::span<const watch::Selected> items,
                                                    bool with_items) {
  std::vector<std::string> events(items.size());
  std::size_t bytes = 0;
  for (const std::size_t index : ByPosition(items)) {
    if (index >= events.size()) continue;
    const auto keep = [&](const Record& record) {
      if (record.is_event())
        events[index] = with_items ? std::string(record.event) : WithoutItems(record.event);
    };
    SW_TRY(reader.ReadOne(items[index].position, keep).status());
    bytes += events[index].size();
    for (; bytes - events.back().size() >= kMaxStatePageBytes; events.pop_back()) {
      bytes -= events.back().size();
    }
  }
  return events;
}

std::string WithCount(std::string_view event, const watch::Selected& cause) {
  std::string text;
  JsonWriter json(text);
  json.BeginObject().Field("count", cause.count).Field("since", cause.since);
  json.OwnKey("latest").Raw(event).EndObject();
  return text;
}

}  // namespace

absl::Status AwaitStored(const watch::State& state, store::Reader& reader,
                         const intake::Loop& loop) {
  const Position seen = watch::LastApplied(state);
  for (const Millis give_up_at = Uptime() + std::chrono::seconds(3); Uptime() < give_up_at;) {
    const std::string paused_for = loop.pause_reason();
    SW_ASSIGN(const Position stored, reader.End());
    if (stored >= seen) return absl::OkStatus();
    if (!paused_for.empty()) return Failure("the state cannot be stored: ", paused_for);
    SystemClock().Sleep(Millis(1));
  }
  return Failure("the sidecar is busy or stopping; try again");
}

absl::Status CheckTopic(const watch::StateQuery& query, const config::Overlay& overlay) {
  if (query.what != watch::StateQuery::What::kThings || !query.thing.empty())
    return absl::OkStatus();
  std::vector<std::string_view> compacted;
  for (const auto& [name, spec] : overlay.topics) {
    if (spec.compacted) compacted.push_back(name);
  }
  if (std::ranges::count(compacted, query.topic) == 0) {
    return absl::NotFoundError(
        Cat("no compacted topic has that name; there are ",
            absl::StrJoin(compacted, ", ",
                          [](std::string* out, std::string_view name) { out->append(name); })));
  }
  return absl::OkStatus();
}

absl::StatusOr<StatePage> ReadStatePage(const watch::State& state, store::Reader& reader,
                                        const watch::StateQuery& query, EventSink take,
                                        const intake::Loop& loop) {
  SW_ASSIGN(const Position stored, reader.End());
  SW_ASSIGN(const Cursor cursor, reader.CursorAt(stored));
  SW_ASSIGN(std::vector<watch::Selected> selected, watch::Select(state, query));
  SW_TRY(AwaitStored(state, reader, loop));
  if (watch::NeedsEvents(query)) SW_TRY(KeepMatches(reader, query, selected));
  SW_ASSIGN(const std::vector<std::string> events,
            LoadEvents(reader, std::span(selected).first(std::min(selected.size(), query.limit)),
                       query.with_items));
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (events[i].empty()) continue;
    take(selected[i].count == 0 ? events[i] : WithCount(events[i], selected[i]));
  }
  StatePage page{.cursor = cursor.ToString()};
  if (events.size() < selected.size() && !selected.back().key.empty())
    page.next = selected[events.size() - 1].key;
  return page;
}

}  // namespace shardwire::api
