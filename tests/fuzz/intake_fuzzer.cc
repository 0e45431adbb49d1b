// The input is what a shard sends on one link. Whatever it is, every event is a CloudEvent in valid
// JSON, the sidecar's own events meet their schemas, and the events alone give the live state.
#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <random>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/built_in.h"
#include "base/status.h"
#include "intake/intake.h"
#include "watch/checkpoint.h"

namespace shardwire {
namespace {

// A little after the seeds' frames, so that a changed digit can also put one ahead of the clock.
constexpr Instant kWall = FromUnixMillis(1'789'000'000'000);

const config::Settings& Settings() {
  static const auto kSettings =
      config::LoadSettings("", {"alerts.login_new_address.enabled=true"}).value();
  return kSettings;
}

const catalog::Catalog& Catalog() {
  static const auto kCatalog = catalog::Catalog::Load(Settings()).value();
  return kCatalog;
}

void Demand(bool holds, std::string_view what, std::string_view event) {
  if (!holds) std::cerr << what << ": " << event << '\n';
  SW_ASSERT(holds);
}

void CheckEvent(const Record& record) {
  static simdjson::dom::parser parser;
  simdjson::dom::element root;
  const std::string_view text = record.event;
  Demand(parser.parse(text.data(), text.size()).get(root) == simdjson::SUCCESS, "no JSON", text);
  Demand(text.find('\n') == std::string_view::npos, "more than one line", text);
  const Fields event(root);
  const std::string_view type = event.Text("type");
  Demand(event.Text("specversion") == "1.0" && !event.Text("id").empty() && !type.empty() &&
             event.Text("source") == Cat("/shards/", record.shard()) && event.Time("time") &&
             event.Object("data"),
         "a wrong envelope", text);
  if (record.origin != Origin::kSidecar) return;

  static std::map<std::string, schema::Schema, std::less<>> schemas;
  if (!schemas.contains(type)) {
    const std::string_view file = FindBuiltIn(Cat("schemas/v5/", type, ".json")).value();
    schemas.emplace(type, schema::Schema::Compile(file).value());
  }
  Problems problems;
  schemas.find(type)->second.Validate(event.Find("data").value(), schema::UnknownFields::kIgnore,
                                      problems);
  Demand(problems.empty(), problems.empty() ? "" : problems.front().Located(), text);
}

// Less what the events do not hold, and what changes no outcome.
std::string Saved(watch::State& state) {
  EventLog unused({.epoch = 2});
  watch::Processor(state, unused, nullptr, {}).Resume(kWall);  // Sets the timers, as at a start.
  for (auto& [name, shard] : state.shards()) {
    // The fold takes a duty for done only at the next frame.
    shard.releasing = false;
    for (auto& entry : shard.holdings) {
      watch::Holdings& some = entry.second;
      if (some.sweep.closing) some.sweep = {};
      // These sets are saved in no fixed order, so each stands as its sum.
      for (auto* keys : {&some.sweep.listed, &some.sweep.removed})
        *keys = {std::reduce(keys->begin(), keys->end())};
      // A live shard has its tables before their first entry, so they can be in doubt while empty.
      const auto is_doubted = [&some](const Word&, const watch::Entity& entity) {
        return entity.stated() <= some.doubted_at;
      };
      if (!some.table.KeysWhere(is_doubted).empty()) continue;
      some.doubted_at = 0;
      some.doubt = {};
    }
  }
  return watch::CheckpointWriter(state).NextChunk(SIZE_MAX);
}

void Play(std::string_view input) {
  EventLog log({.epoch = 1});
  watch::State live(Settings().alerts, Catalog().things());
  notify::Book book;
  book.Offer(notify::Channel::kMail);
  intake::Intake intake(Catalog(), {.plain_shard = "plain", .book = &book}, {}, live, log);
  const auto take = [&](const link::Line& line) {
    intake.Take({1}, line, intake::Arrival::At({kWall}));
  };
  link::Framer framer;
  framer.Feed(input, take);
  framer.Finish(take);
  intake.NoticeSilence({kWall + std::chrono::hours(1), std::chrono::hours(1)});

  watch::State folded(Settings().alerts, Catalog().things());
  for (const Batch& batch : log.pending()) {
    batch.ForEach(0, [&](const Record& record) {
      if (record.is_event()) CheckEvent(record);
      folded.Apply(record);
      return true;
    });
  }
  SW_ASSERT(folded.held().positions() == live.held().positions());
  const std::string expected = Saved(live);
  const std::string actual = Saved(folded);
  if (actual == expected) return;
  Demand(false, "the folded state differs from the live one",
         Cat("\n", absl::CHexEscape(actual), "\n", absl::CHexEscape(expected)));
}

}  // namespace
}  // namespace shardwire

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  shardwire::Play({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

// A changed byte mostly breaks the JSON, and no rule then sees the frame. So most changes here are
// to a digit, or to the order of the lines.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  const auto choice = random() % 4;
  if (choice == 0 || size == 0) return LLVMFuzzerMutate(data, size, most);
  std::uint8_t* const end = data + size;
  if (choice == 1) {
    const auto line_start = [&] {
      std::uint8_t* const newline = std::find(data + random() % size, end, '\n');
      return newline == end ? end : newline + 1;
    };
    std::array cuts = {line_start(), line_start(), line_start()};
    std::sort(cuts.begin(), cuts.end());
    std::rotate(cuts[0], cuts[1], cuts[2]);
  } else {
    for (std::uint8_t& byte : std::span(data, size)) {
      if (absl::ascii_isdigit(byte) && random() % 50 == 0) byte = '0' + random() % 10;
    }
  }
  return size;
}
