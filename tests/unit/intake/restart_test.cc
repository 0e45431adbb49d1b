// Seeded stories: restarts change no event, and a replay gives what the live run gave.
#include <array>
#include <random>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "intake/file_intake.h"
#include "intake/recorder.h"
#include "intake/scenario.h"
#include "support/scratch_folder.h"
#include "upkeep/checkpointer.h"

namespace shardwire::intake {
namespace {

using namespace std::chrono_literals;

constexpr Instant kWall = kStart + std::chrono::days(3650);

config::Settings StorySettings() {
  config::Settings settings =
      config::LoadSettings("", {"alerts.login_new_address.enabled=true"}).value();
  settings.journal.max_size = 1;  // Every checkpoint is due, and retention takes all that it may.
  return settings;
}

// Each hello is a reconnect, and so a place where the sidecar may have restarted.
class Story {
 public:
  explicit Story(unsigned seed) : random_(seed) {
    Greet();
    while (lines.size() < 700) Continue();
  }
  Lines lines;

 private:
  int Pick(int count) { return static_cast<int>(random_() % count); }
  std::string OneOf(const Lines& choices) { return choices[random_() % choices.size()]; }
  void Send(const std::string& members) { lines.push_back(Stamped(members, now_, ++seq_)); }
  void Greet() { lines.push_back(Stamped(Hello(Cat("boot", boot_)), now_)); }

  void List(bool house, int serial) {
    const std::string owner = Pick(8) > 0 ? "Aldric" : OneOf({"Brina", "ALDRIC", ""});
    const std::string stage = OneOf({"LikeNew", "Greatly", "IDOC", "IDOC", "Collapsed", "Wrong"});
    // Many dates lie just around a level, where a small step of the clock matters.
    const Millis lead = Pick(2) == 0 ? Millis(1h * Pick(110)) : 24h + 1min * (Pick(8) - 4);
    Send(house ? House(serial, stage, now_ + lead, owner) : Vendor(serial, now_ + lead, owner));
  }

  void Sweep(bool houses) {
    const std::string of = houses ? "houses" : "vendors";
    Send(Begin(of));
    std::size_t count = Pick(6) == 0 ? 1 : 0;
    for (int serial = 1; serial <= 8; ++serial) {
      if (Pick(40) == 0) Greet();
      if (Pick(6) == 0) continue;
      List(houses, serial);
      ++count;
    }
    Send(End(of, count));
  }

  void LogIn() {
    const std::string acct = OneOf({"Aldric", "aldric", "Brina", ""});
    for (int left = Pick(7); left >= 0; --left, now_ += 1s * Pick(4)) {
      const std::string ip = Cat("192.0.2.", Pick(4));
      Send(LoginAttempt(acct, ip));
      if (Pick(5) > 0) Send(LoginResult(acct, Pick(4) > 0 ? "BadPass" : "", ip));
    }
  }

  void Continue() {
    const std::array<Millis, 6> steps = {0s, 2s, 1min, 4min, 1h, 9h};
    now_ += steps.at(Pick(6));
    if (Pick(25) == 0) now_ -= steps.at(Pick(6)) * 3;
    const bool house = Pick(3) == 0;
    const int what = Pick(40);
    if (what < 14) return List(house, 1 + Pick(8));
    if (what < 16) return Send(Removed(house ? "house" : "vendor", 1 + Pick(8)));
    if (what < 19) return Sweep(house);
    if (what < 23) return LogIn();
    if (what < 28) return Greet();
    if (what == 28) ++seq_;
    if (what == 29) ++dropped_;
    if (what == 30) {
      ++boot_;
      seq_ = dropped_ = 0;
      now_ -= steps.at(Pick(6)) * 3;
      return Greet();
    }
    Send(Heartbeat(dropped_));
  }

  std::mt19937 random_;
  Millis now_{};
  int boot_ = 0;
  int seq_ = 0;
  int dropped_ = 0;
};

void Collect(const std::vector<Batch>& batches, Lines& events) {
  for (const Batch& batch : batches) {
    batch.ForEach(0, [&](const Record& record) {
      // The id holds the epoch, which is new at each start.
      return !events.emplace_back(record.event.substr(record.event.find("\"source\""))).empty();
    });
  }
}

// The sidecar from one start to its end.
struct Life {
  Life(const std::string& folder, Epoch epoch)
      : journal(store::Journal::Open(folder, epoch).value()),
        reader(store::Reader::Open(folder).value()),
        checkpointer(*journal, state, settings.journal,
                     upkeep::RestoreState(reader, state).value()),
        intake(BuiltInCatalog(), {}, journal->ReadMarks().value(), state, log,
               [this](Position position, auto take) {
                 ASSERT_TRUE(reader.ReadOne(position, take).ok());
               }) {
    intake.processor().Resume({});
  }

  // All that the last line set off comes first.
  void Take(const std::string& line) {
    while (intake.processor().has_duties()) intake.processor().Work();
    intake.Take({1}, {line}, Arrival::At({kWall}));
  }

  void Commit(Lines& events) {
    Collect(log.pending(), events);
    ASSERT_TRUE(recorder.Commit(log, intake.sessions().TakeChanges(), {}, {}).ok());
  }

  // A few entries at a time, so that the state changes between the chunks.
  void StepCheckpoint(std::size_t bytes = 300) {
    if (!writer) {
      if (journal->checkpoint() == journal->last().position) return;
      writer.emplace(state);
      held_at_start = state.held().positions();
      chunk = {.position = journal->last().position};
    }
    chunk.bytes = writer->NextChunk(bytes);
    chunk.is_last = writer->done();
    ASSERT_TRUE(journal->Write(chunk).ok());
    ++chunk.number;
    if (!chunk.is_last) return;
    writer.reset();
    // Folding the tail would mend most of a checkpoint that had taken in later changes.
    watch::State saved(settings.alerts, BuiltInCatalog().things());
    const auto load = [&](std::string_view part) { return watch::LoadChunk(part, saved); };
    ASSERT_TRUE(reader.ReadCheckpoint(load).ok());
    watch::FinishLoading(saved);
    EXPECT_TRUE(saved.held().positions() == held_at_start);
  }

  void FinishCheckpoint() {
    if (writer) StepCheckpoint(SIZE_MAX);
  }

  config::Settings settings = StorySettings();
  std::unique_ptr<store::Journal> journal;
  store::Reader reader;
  watch::State state{settings.alerts, BuiltInCatalog().things()};
  EventLog log{journal->last()};
  Recorder recorder{*journal, state, settings.journal, {}};
  upkeep::Checkpointer checkpointer;
  Intake intake;
  std::optional<watch::CheckpointWriter> writer;
  store::CheckpointChunk chunk;
  absl::btree_set<Position> held_at_start;
};

void ExpectSame(const Lines& actual, const Lines& expected) {
  for (std::size_t index = 0; index < std::min(actual.size(), expected.size()); ++index) {
    ASSERT_EQ(actual[index], expected[index]) << "event " << index;
  }
  EXPECT_EQ(actual.size(), expected.size());
}

class Stories : public testing::TestWithParam<unsigned> {
 protected:
  Stories() {
    EventLog log({.epoch = 1});
    Intake intake(BuiltInCatalog(), {}, {}, unbroken_state_, log);
    for (const std::string& line : story_.lines) intake.Take({1}, {line}, Arrival::At({kWall}));
    Collect(log.pending(), unbroken_);
    EXPECT_GT(PendingEvents(log).size(), story_.lines.size());
  }

  Story story_{GetParam()};
  watch::State unbroken_state_{StorySettings().alerts, BuiltInCatalog().things()};
  Lines unbroken_;
  ScratchFolder folder_;
};

TEST_P(Stories, RestartsChangeNoEvent) {
  std::mt19937 random(GetParam());
  Epoch epoch = 1;
  std::optional<Life> life(std::in_place, folder_.path(), epoch);
  Lines events;
  for (const std::string& line : story_.lines) {
    if (line.find("server.hello") != std::string::npos && random() % 2 == 0) {
      life->Commit(events);
      if (random() % 3 > 0) life->FinishCheckpoint();
      // This frame is never committed, so it must leave no trace.
      life->Take(Stamped(House(1, "IDOC"), 9000h, 9000));
      life.emplace(folder_.path(), ++epoch);
    }
    life->Take(line);
    if (random() % 25 > 0) continue;
    life->Commit(events);
    if (life->writer || random() % 4 > 0) {
      life->StepCheckpoint();
    } else {
      ASSERT_TRUE(life->checkpointer.Step({}).ok());
    }
    ASSERT_TRUE(life->recorder.Trim({}, {}).ok());
  }
  life->Commit(events);
  ExpectSame(events, unbroken_);

  life.emplace(folder_.path(), ++epoch);
  EXPECT_GT(life->journal->trimmed(), 0);
  EXPECT_TRUE(life->state.held().positions() == unbroken_state_.held().positions());
  for (const Position position : life->state.held().positions()) {
    std::string kept;
    ASSERT_TRUE(
        life->reader.ReadOne(position, [&](const Record& record) { kept = record.event; }).ok());
    EXPECT_THAT(kept, testing::EndsWith(unbroken_.at(position - 1)));
  }
}

TEST_P(Stories, AReplayGivesTheEventsOfTheLiveRun) {
  const std::string capture =
      folder_.Write("capture.jsonl", absl::StrJoin(story_.lines, "\n") + "\n");
  FileIntake replay(BuiltInCatalog(), StorySettings(), false, kWall);
  Lines events;
  ASSERT_TRUE(
      replay.Read(capture, [&](const FileIntake::Step& step) { Collect(step.events, events); })
          .ok());
  ExpectSame(events, unbroken_);
  const std::string all = absl::StrJoin(unbroken_, "");
  for (const char* sign : {"vendor-dismissal", "house-decay", "login-failures", "login-new-address",
                           "alert.updated", "transferred", "unconfirmed", "frame.rejected"}) {
    EXPECT_NE(all.find(sign), std::string::npos) << "the story has no " << sign;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Stories, testing::Range(1U, 9U));

// Timers, notices and an empty sweep, each for more things than one step takes.
Lines CrowdedStory() {
  Lines lines = {Stamped(Hello("boot"), 0h)};
  const auto send = [&lines](Millis at, const std::string& members) {
    lines.push_back(Stamped(members, at, std::ssize(lines)));
  };
  for (int serial = 1; serial <= 600; ++serial) {
    send(0h, House(serial, "IDOC", 20h, Cat("owner", serial / 2)));
    send(0h, Vendor(serial, 80h, Cat("owner", serial / 2)));
  }
  send(1h, Heartbeat());
  send(9h, Heartbeat());
  send(30h, Heartbeat());
  send(30h, Begin("houses"));
  send(30h, End("houses", 0));
  send(30h, R"("kind":"server.shutdown")");
  return lines;
}

TEST(Duties, GoOutInBoundedStepsThatSurviveKills) {
  const Lines story = CrowdedStory();
  Lines unbroken;
  watch::State state(StorySettings().alerts, BuiltInCatalog().things());
  EventLog log({.epoch = 1});
  Intake replay(BuiltInCatalog(), {}, {}, state, log);
  for (const std::string& line : story) replay.Take({1}, {line}, Arrival::At({kWall}));
  Collect(log.pending(), unbroken);

  const ScratchFolder folder;
  std::mt19937 random(1);
  Epoch epoch = 1;
  std::optional<Life> life(std::in_place, folder.path(), epoch);
  Lines events;
  const auto hello = [&life](const std::string& shard) {
    return life->intake.Take({2}, {Stamped(Hello("boot", shard), 0h)}, Arrival::At({kWall})).fate;
  };
  for (const std::string& line : story) {
    life->Take(line);
    const Epoch before = epoch;
    while (life->intake.processor().has_duties()) {
      ASSERT_EQ(hello("britannia"), Intake::Fate::kWaits);
      life->Commit(events);
      if (random() % 3 == 0) life->StepCheckpoint(SIZE_MAX);
      const Position start = life->log.last().position;
      life->intake.processor().Work();
      EXPECT_LT(life->log.last().position - start, 500);
      if (random() % 3 == 0) life.emplace(folder.path(), ++epoch);
    }
    if (epoch != before) life->Take(story.front());
  }
  life->Commit(events);
  EXPECT_GT(epoch, 4);
  for (Lines* some : {&events, &unbroken})
    std::erase_if(*some, [](const std::string& one) { return absl::StrContains(one, "hello"); });
  ExpectSame(events, unbroken);
}

}  // namespace
}  // namespace shardwire::intake
