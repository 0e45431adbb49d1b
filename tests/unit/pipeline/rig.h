// The real sidecar between a fake emitter, disk and broker, on one thread. A seed decides all.
// Every step checks the invariants of docs/internals/contributing.md, and throws on a breach.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "intake/loop.h"
#include "os/secret.h"
#include "outputs/kafka/delivery.h"
#include "pipeline/fake_broker.h"
#include "pipeline/fake_link.h"
#include "simulate/world.h"
#include "support/faulty_disk.h"
#include "support/scratch_folder.h"

namespace shardwire::pipeline {

template <typename... Pieces>
void Require(bool holds, const Pieces&... otherwise) {
  if (!holds) throw std::runtime_error(Cat(otherwise...));
}

// The rig's own message says what broke; this adds how to see it again.
inline bool Survives(const std::string& which, absl::FunctionRef<void()> story) {
  try {
    story();
    return true;
  } catch (const std::exception& broken) {
    ADD_FAILURE() << which << ": " << broken.what();
    return false;
  }
}

inline std::uint64_t NumberFromEnvironment(const char* name, std::uint64_t otherwise) {
  const std::string text = FromEnvironment(name);
  return text.empty() ? otherwise : std::stoull(text);
}

// The real delivery, with producers that write to `broker`.
inline outputs::Follower* AddFakeKafka(outputs::Outputs& outputs, const store::Journal& journal,
                                       const config::Settings& settings,
                                       const catalog::Catalog& catalog, FakeBroker& broker,
                                       simulate::Dice& dice, Clock& clock) {
  outputs::Follower* const follower = outputs.Add(kafka::IdentityOf({}), journal, clock).value();
  const auto make_producer = [&broker, &dice](const kafka::Options& options, const auto&...) {
    return std::make_unique<FakeProducer>(broker, options, dice);
  };
  follower->Attach(kafka::Delivery::Make(
                       kafka::OptionsFrom(settings.kafka, catalog.overlay(), journal.id()).value(),
                       follower->feed(), journal.last().epoch, clock, make_producer)
                       .value());
  return follower;
}

// How a new consumer of the compacted topics differs from the state routes. Empty if it does not.
inline std::string Mismatch(FakeBroker& broker, intake::DataFolder& data,
                            const catalog::Catalog& catalog, simulate::Dice& dice) {
  data.reader.DropCache();
  for (const auto& [topic, spec] : catalog.overlay().topics) {
    if (!spec.compacted) continue;
    std::map<std::string, std::string> held;
    const auto keep = [&held](const Record& record) {
      if (record.is_event()) held[Cat(record.key)] = record.event;
    };
    using What = watch::StateQuery::What;
    const watch::StateQuery query{.what = topic == "notices" ? What::kNotices : What::kThings,
                                  .limit = 100'000,
                                  .topic = topic};
    const std::vector<watch::Selected> selected = watch::Select(data.state, query).value();
    for (const watch::Selected& one : selected)
      data.reader.ReadOne(one.position, keep).IgnoreError();
    std::vector<std::pair<std::string, std::string>> odd;
    std::ranges::set_symmetric_difference(held, broker.Consume(topic, dice),
                                          std::back_inserter(odd));
    if (!odd.empty()) return Cat(topic, " differs at ", odd[0].first, ": ", odd[0].second);
  }
  return "";
}

class Rig {
 public:
  // What a power loss does with the writes that were not synced.
  enum class Unsynced { kLost, kPartlyKept };

  static constexpr Instant kWorldStart = FromUnixMillis(1'788'220'800'000);

  Rig(std::uint64_t seed, std::uint64_t journal_size)
      : dice(seed), world_({.seed = seed, .houses = 5, .vendors = 5, .start = kWorldStart}) {
    log::SetLevel(log::Level::kError);
    settings_.data_dir = folder_.path();
    settings_.journal.max_size = journal_size;
  }
  ~Rig() {
    Stop();
    log::SetLevel(log::Level::kInfo);
  }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  // Far ahead of the world, so that no frame comes from the future.
  FakeClock clock{kWorldStart + std::chrono::days(3650)};
  simulate::Dice dice;
  FaultyDisk disk;
  FakeLink link{clock, dice, [this] { return disk.powered(); }};
  FakeBroker broker;

  std::string pause_reason() const { return loop_->pause_reason(); }
  Position trimmed() const { return data_->journal->trimmed(); }

  void Play() {
    world_.AdvanceTo(world_.now() + std::chrono::minutes(dice.Between(1, 90)), link.frames);
    if (dice.OneIn(6)) world_.Sweep(link.frames);
    world_.Heartbeat(link.frames);
  }

  // As after kill -9: the sidecar says no goodbye, and the system keeps its cache.
  void Restart() {
    disk.WithoutWrites([this] { Stop(); });
    auto opened = intake::DataFolder::Open(settings_, catalog_);
    if (!disk.powered()) return;
    Require(opened.ok(), "the sidecar does not start: ", opened.status().message());
    data_ = *std::move(opened);
    const store::Journal& journal = *data_->journal;
    outputs_.emplace();
    kafka_ = AddFakeKafka(*outputs_, journal, settings_, catalog_, broker, dice, clock);
    loop_ = std::make_unique<intake::Loop>(settings_, catalog_, "", *data_, *outputs_, clock);
    link.Attach(loop_->receiver());
    ReadJournalAfter(journal.trimmed());
    Require(journal.last().position == std::ssize(history_), "the journal ends at event ",
            journal.last().position, ", but had ", history_.size(), "; seq ", link.promised,
            " was acked");
    CheckInvariants();
  }

  void PowerCycle(Unsynced unsynced) {
    disk.LosePowerAfter(0);
    Stop();
    disk.RestorePower([&] { return unsynced == Unsynced::kPartlyKept && !dice.OneIn(3); });
    disk.Set(FaultyDisk::Fault::kNone);
    Restart();
  }

  void Step() {
    if (!disk.powered()) return;
    const bool was_paused = !pause_reason().empty();
    const std::int64_t polls = link.polls;
    const absl::Status status = loop_->Turn(&link);
    if (!disk.powered()) return;
    Require(status.ok(), "the sidecar stopped: ", status.message());
    Require(was_paused == (link.polls == polls), "intake must read unless it is paused");
    Require(pause_reason().empty() || disk.fault() != FaultyDisk::Fault::kNone ||
                data_->journal->bytes() > settings_.journal.max_size,
            "intake is paused with a sound disk and room in the journal: ", pause_reason());
    const absl::Status sent = kafka_->Step();
    Require(!absl::IsDataLoss(sent) && !absl::IsAborted(sent) && !absl::IsOutOfRange(sent),
            "delivery stopped: ", sent.message());
    ReadJournalAfter(std::ssize(history_));
    CheckInvariants();
  }

  // Ends every fault. Then, with no restart, all frames must be acked and reach the broker.
  void HealAndConverge() {
    disk.Set(FaultyDisk::Fault::kNone);
    link.loses_acks = link.resends_too_much = broker.down = broker.loses_confirmations = false;
    world_.Heartbeat(link.frames);  // Its ack covers those that were lost.
    for (int steps = 0;
         link.acked < std::ssize(link.frames) || !pause_reason().empty() ||
         stored_cursor() < std::ssize(history_) || kafka_->feed().settled() < std::ssize(history_);
         ++steps) {
      Require(steps < 5000, "no convergence: ", link.acked, " of ", link.frames.size(),
              " frames acked, ", stored_cursor(), " of ", history_.size(), " events delivered. ",
              pause_reason());
      Step();
    }
    Require(broker.events.size() == history_.size(), "the broker has events of its own");
    for (const auto& [position, event] : broker.events) {
      Require(event == history_.at(position - 1), "event ", position, " differs at the broker");
    }
    Require(data_->reader.CheckStructure().ok(), "SQLite finds the journal damaged");
  }

 private:
  void Stop() {
    loop_.reset();
    outputs_.reset();
    data_.reset();
  }

  Position stored_cursor() const { return data_->journal->CursorOf(kafka::kOutputName).position; }

  void ReadJournalAfter(Position position) {
    const absl::Status status = data_->reader.Scan(position, [this](const Record& record) {
      if (record.position > std::ssize(history_)) Remember(record);
      Require(record.event == history_.at(record.position - 1), "event ", record.position,
              " has changed");
      return true;
    });
    Require(status.ok(), "the journal cannot be read: ", status.message());
  }

  void Remember(const Record& record) {
    history_.emplace_back(record.event);
    fold_.Apply(record);
    Require(record.type() != kLossNote, "unexpected: ", record.event);
    if (record.origin == Origin::kNote) broker.Take(record.position, {.event = history_.back()});
    if (!record.is_event()) return;
    const simdjson::dom::element event = parser_.parse(history_.back());
    const std::string_view type = event["type"];
    // Until its hello is whole a link is plain, and a plain link's cut line is a rejection.
    if (type == "frame.rejected" && record.shard() == settings_.link.shard) return;
    Require(type != "server.gap" && type != "frame.rejected", "unexpected: ", record.event);
    Require(ids_.emplace(std::string_view(event["id"])).second, "an id again: ", record.event);
    if (record.origin == Origin::kSidecar || type == "server.hello") return;
    std::string frame = simulate::Numbered(link.frames.at(stored_frames_), stored_frames_ + 1);
    frame.pop_back();  // `derived` may follow.
    Require(record.event.find(frame) != std::string::npos, "expected ", frame, " but stored ",
            record.event);
    ++stored_frames_;
  }

  void CheckInvariants() {
    Require(link.promised <= stored_frames_, "seq ", link.promised,
            " was acked, but the journal ends at seq ", stored_frames_);
    const Position passed = std::max(kafka_->feed().settled(), trimmed());
    Require(passed <= broker.whole_through, "the cursor or retention is at ", passed,
            ", but the broker lacks event ", broker.whole_through + 1, ": ",
            passed <= broker.whole_through ? "" : history_.at(broker.whole_through));
    Require(broker.changed_repeats == 0, "an event changed between two deliveries");
    Require(data_->journal->bytes() <= settings_.journal.max_size + 128 * kKiB,
            "the journal is more than a commit past its size");
    // While paused, the state is ahead by the commit that waits.
    Require(!pause_reason().empty() || data_->state.held().positions() == fold_.held().positions(),
            "the state is not the fold of the journal");
  }

  ScratchFolder folder_;
  config::Settings settings_ = config::LoadSettings("", {}).value();
  simulate::World world_;
  catalog::Catalog catalog_ = catalog::Catalog::Load({}).value();
  std::unique_ptr<intake::DataFolder> data_;
  std::optional<outputs::Outputs> outputs_;
  outputs::Follower* kafka_ = nullptr;
  std::unique_ptr<intake::Loop> loop_;

  std::vector<std::string> history_;  // Every event that a reader could ever see.
  std::set<std::string> ids_;
  std::int64_t stored_frames_ = 0;
  watch::State fold_{settings_.alerts, catalog_.things()};
  simdjson::dom::parser parser_;
};

}  // namespace shardwire::pipeline
