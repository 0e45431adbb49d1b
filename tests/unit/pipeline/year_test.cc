// Several shards and the faults that a year of running brings, against a model of the game and of
// its website.

#include <gtest/gtest.h>

#include <fstream>
#include <functional>

#include "base/units.h"
#include "intake/carry_over.h"
#include "pipeline/model_players.h"
#include "pipeline/rig.h"
#include "store/recovery.h"
#include "upkeep/examine.h"

namespace shardwire::pipeline {
namespace {

using std::chrono::hours;

// All that the alerts depend on.
std::string Dump(const watch::State& state) {
  std::string text;
  for (const auto& [name, shard] : state.shards()) {
    const auto add = [&text](const auto& key, const auto& value) {
      text += Cat(tagged::Encode(key), tagged::Encode(value), "\n");
    };
    add(name, shard.clock);
    for (const auto& [thing, holdings] : shard.holdings) {
      holdings.table.ForEach([&, &some = holdings](const Word& key, const watch::Entity& entity) {
        add(key, entity);
        add(key, entity.stated() <= some.doubted_at);
      });
    }
    shard.alerts.ForEach(add);
    shard.roster->owners.ForEach(add);
  }
  return text;
}

class Year {
 public:
  explicit Year(std::uint64_t seed) : dice_(seed) {
    log::SetLevel(log::Level::kError);
    settings_.data_dir = folder_.path();
    settings_.journal.max_size = seed % 2 == 0 ? 96 * kKiB : 64 * kMiB;
    // Plain links share a name with the plain shard in some stories, and with a reliable one in the
    // rest.
    intruded_ = seed % 3 == 0;
    settings_.link.shard = "tokuno";
    for (const char* name : {"britannia", "siege", "tokuno"}) {
      links_.links.push_back(
          {{name, intruded_ || name != settings_.link.shard, Rig::kWorldStart, dice_}});
    }
    Start();
  }

  std::int64_t faults = 0;
  std::int64_t repairs = 0;
  std::int64_t mails() const { return web_.mails(); }
  std::int64_t messages() const { return players_.messages; }

  void Run(int steps) {
    for (int step = 0; step < steps; ++step) {
      if (dice_.OneIn(2)) AnyLink().shard.Live();
      if (dice_.OneIn(4)) InjectFault();
      if (dice_.OneIn(3)) web_.LinkSomebody(AnyLink().shard, *loop_, *data_, [this] { Step(); });
      if (dice_.OneIn(2)) players_.Act(AnyLink(), [this] { Step(); });
      Step();
    }
  }

  void HealAndCheck() {
    clock_.StepWall(-std::exchange(wall_error_, {}));
    broker_.down = false;
    broker_.missing.clear();
    broker_.denied.clear();
    web_.Heal();
    players_.Heal();
    for (ModelLinks::Link& link : links_.links) link.shard.clock_error = {};
    Settle();
    // A new boot ends the holds on repeats, so every level must stand now.
    for (const int later : {0, 1}) {  // An hour on, no vendor is in its grace.
      for (ModelLinks::Link& link : links_.links) {
        link.shard.now += hours(later);
        Reboot(link, false);
      }
      Settle();
    }
    for (ModelLinks::Link& link : links_.links) link.shard.ShutDown();  // It releases all news.
    Settle();
    clock_.Sleep(std::chrono::minutes(10));
    Converge([this] {
      return web_.IsPaid(read_) && players_.IsPaid() && kafka_->feed().settled() == read_;
    });
    for (const auto& [position, event] : history_) {
      Require(broker_.texts.contains(event), "Kafka never got event ", position, ": ", event);
    }
    Converge([this] { return Mismatch(broker_, *data_, catalog_, dice_).empty(); });
    for (const ModelLinks::Link& link : links_.links) CheckAlerts(link.shard);
    web_.CheckMails(data_->state, repairs > 0);
    players_.CheckMessages(data_->state);
    Require(losses_ > 0 || Dump(data_->state) == Dump(replayed_),
            "the state is not what a replay gives");
    Restart();
  }

 private:
  ModelLinks::Link& AnyLink() {
    return *std::next(links_.links.begin(), focused_ ? 0 : dice_.Between(0, 2));
  }

  void Reboot(ModelLinks::Link& link, bool rolls_back) {
    links_.Cut(link);
    link.shard.Reboot(rolls_back);
  }

  void InjectFault() {
    ++faults;
    ModelLinks::Link& link = AnyLink();
    const std::string topic =
        std::array{"houses", "vendors", "alerts", "server"}.at(dice_.Between(0, 3));
    const bool reading = loop_->pause_reason().empty();
    constexpr std::array kOfWebsites = {1, 2, 10, 12, 12, 12, 15, 15, 17, 17, 17};
    switch (focused_ ? dice_.Pick(kOfWebsites) : dice_.Between(0, 18)) {
      case 0:
        return links_.Cut(link);
      case 1:
        return Reboot(link, dice_.OneIn(2));
      case 2:
        link.shard.clock_error =
            link.shard.clock_error == Millis() ? hours(dice_.Between(-200, 200)) : hours(0);
        clocks_were_wrong_ = true;
        return;
      case 3:
        clock_.StepWall(-std::exchange(wall_error_, hours(dice_.Between(-100'000, 100'000))));
        clock_.StepWall(wall_error_);
        clocks_were_wrong_ = true;
        return;
      case 4:
        if (reading) SendWildNumbers(link);
        return;
      case 5:
        if (reading && intruded_ && loop_->sessions().IsHeld("tokuno")) {
          links_.Intrude({R"({"kind":"sweep.begin","of":"houses"})",
                          R"({"kind":"sweep.end","of":"houses","count":0})",
                          R"({"kind":"server.heartbeat","dropped":9})"});
        }
        return;
      case 6:
        if (broker_.missing.erase(topic) == 0 && dice_.OneIn(2)) broker_.missing.insert(topic);
        return;
      case 7:
        if (broker_.denied.erase(topic) == 0 && dice_.OneIn(2)) broker_.denied.insert(topic);
        return;
      case 8:
        broker_.down = !broker_.down && dice_.OneIn(2);
        return clock_.Sleep(std::chrono::seconds(20));
      case 9:
        broker_.fails_next_poll = true;
        return;
      case 10:
        return Restart();
      case 11:
        return gentle_ ? Restart() : FlipABit();
      case 12:
      case 13:
      case 14:
        return dice_.OneIn(3) ? players_.InjectFault() : web_.InjectFault();
      case 15:
      case 16:
        if (!link.shard.reliable) return;
        link.shard.Retake(dice_.OneIn(4) ? "brina" : "aldric");
        if (dice_.OneIn(2)) Reboot(link, false);  // Then the sidecar never hears of the removal.
        return;
      default:
        return gentle_ ? links_.Cut(link) : BackUpOrRestore();
    }
  }

  void SendWildNumbers(const ModelLinks::Link& link) {
    if (!link.shard.reliable) return;
    const std::string t =
        std::array{"0", "1788220800", "253402300799999", "-1", "1e300"}.at(dice_.Between(0, 4));
    links_.Inject(link, Cat(R"({"kind":"server.heartbeat","t":)", t, R"(,"seq":)",
                            dice_.Between(1'000'000, 1'000'000'000), "}"));
    clocks_were_wrong_ = true;  // It counts as its arrival, which is years after the model's time.
  }

  void FlipABit() {
    players_.OnDamage();
    Stop();
    const std::string path = store::JournalPath(folder_.path()) + (dice_.OneIn(2) ? "-wal" : "");
    const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path));
    std::int64_t at = dice_.Between(0, std::max<std::int64_t>(0, size - 1));
    if (dice_.OneIn(2))
      at = at / 4096 * 4096 + dice_.Between(0, 40);  // A page's header, and its cell pointers.
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = file.seekg(at).get();
    // With another format number it would be a newer release's, which nothing may touch.
    if (at < size && (at < 60 || at > 63))
      file.seekp(at).put(static_cast<char>(byte ^ 1 << dice_.Between(0, 7)));
    file.close();
    bool sound = false;
    if (auto reader = store::Reader::Open(folder_.path()); reader.ok())
      sound = upkeep::Examine(*reader, settings_.alerts).faults.empty();
    if (!sound) {
      const absl::Status repaired =
          store::Repair(folder_.path(), std::bind_front(intake::CarryOver, settings_)).status();
      Require(repaired.ok(), "the repair failed: ", repaired.message());
      ++repairs;
    }
    Start();
  }

  void BackUpOrRestore() {
    const std::string backup = backups_.path() + "/backup";
    if (!std::filesystem::exists(backup) || dice_.OneIn(2)) {
      std::filesystem::remove(backup);
      return Require(store::Reader::Open(folder_.path())->CopyTo(backup).ok(), "no backup");
    }
    Stop();
    const absl::Status restored =
        store::Restore(folder_.path(), backup, std::bind_front(intake::CarryOver, settings_));
    Require(restored.ok(), "the restore failed: ", restored.message());
    Start();
  }

  void Stop() {
    disk_.WithoutWrites([this] {
      loop_.reset();
      outputs_.reset();
      data_.reset();
    });
  }

  void Restart() {
    Step();
    const std::string before = Dump(data_->state);
    Stop();
    Start();
    Require(Dump(data_->state) == before, "a restart changed the state");
  }

  void Start() {
    auto opened = intake::DataFolder::Open(settings_, catalog_);
    Require(opened.ok(), "the sidecar does not start: ", opened.status().message());
    data_ = *std::move(opened);
    const store::Journal& journal = *data_->journal;
    kafka_ = AddFakeKafka(outputs_.emplace(), journal, settings_, catalog_, broker_, dice_, clock_);
    web_.Attach(*outputs_, journal, clock_);
    players_.Attach(*outputs_, *data_, clock_);
    loop_ = std::make_unique<intake::Loop>(settings_, catalog_, "", *data_, *outputs_, clock_);
    links_.Attach(loop_->receiver());
    CheckNothingWentUnannounced();
  }

  void CheckNothingWentUnannounced() {
    const Position last = data_->journal->last().position;
    bool announced = false;
    std::map<Position, std::string> kept(
        history_.begin(), history_.upper_bound(std::min(trimmed_, data_->journal->trimmed())));
    Require(data_->reader
                .Scan(data_->journal->trimmed(),
                      [&](const Record& record) {
                        if (record.type() == kLossNote &&
                            loss_notes_.insert(Cat(record.position, record.event)).second)
                          announced = true;
                        if (record.is_event()) kept[record.position] = record.event;
                        return true;
                      })
                .ok(),
            "the journal cannot be read");
    Require(announced || kept == history_, "events went, and nothing says so");
    // Damage to the oldest events may move the journal's start, and it is then theirs that goes.
    if (announced)
      std::erase_if(kept,
                    [this](const auto& one) { return one.first <= data_->journal->trimmed(); });
    losses_ += announced ? 1 : 0;
    history_ = kept;
    read_ = last;
    trimmed_ = data_->journal->trimmed();
  }

  void Step() {
    const absl::Status status = loop_->Turn(&links_);
    Require(status.ok(), "the sidecar stopped: ", status.message());
    Require(data_->reader
                .Scan(read_,
                      [this](const Record& record) {
                        Remember(record);
                        return true;
                      })
                .ok(),
            "the journal cannot be read");
    trimmed_ = data_->journal->trimmed();
    for (const std::string& mark : std::exchange(links_.acked, {})) {
      Require(marks_.contains(mark), "frame ", mark, " was acked, and never stored");
    }
    const absl::Status sent = kafka_->Step();
    Require(!IsFatal(sent), "delivery stopped: ", sent.message());
    web_.Step();
    players_.Step();
  }

  void Remember(const Record& record) {
    read_ = record.position;
    const watch::Fact fact = facts_.Read(record, *catalog_.things());
    if (losses_ == 0) replayed_.Apply(fact);
    if (!record.is_event()) return;
    history_[record.position] = record.event;
    marks_.emplace(fact.data.Text("mark"));
    web_.CheckNewsIsTrue(fact, record.event);
    const auto serial = ParseSerial(fact.data.Text("serial"));
    if (fact.type != watch::Fact::Type::kRaised || !serial) return;
    const std::string claim = ModelShard::Claim(static_cast<int>(*serial), fact.data.Text("acct"),
                                                fact.data.Time("dueAt"));
    for (const ModelLinks::Link& link : links_.links) {
      if (link.shard.name != fact.shard) continue;
      Require(link.shard.ever_true.contains(claim), "a false alert: ", record.event);
      const auto lead = ParseDuration(fact.data.Text("level"));
      Require(
          clocks_were_wrong_ || !lead.ok() || *fact.data.Time("dueAt") - *lead <= link.shard.now,
          "an early alert: ", record.event);
    }
  }

  void Settle() {
    for (ModelLinks::Link& link : links_.links) link.shard.Beat();
    Converge([this] { return links_.quiet() && kafka_->feed().settled() == read_; });
  }

  void Converge(absl::FunctionRef<bool()> done) {
    int steps = 0;
    do {
      Require(++steps < 5000, "no convergence: ", kafka_->trouble(), loop_->pause_reason());
      Step();
    } while (!done());
  }

  void CheckAlerts(const ModelShard& model) {
    watch::ShardState& shard = data_->state.Shard(model.name);
    Require(shard.holdings[Symbol("houses")].table.size() +
                    shard.holdings[Symbol("vendors")].table.size() ==
                model.things.size(),
            model.name, " has other things than the game");
    for (const auto& [serial, thing] : model.things) {
      const watch::Alert* alert = shard.alerts.Find(AlertKeyOf(serial, thing));
      const std::string level(alert != nullptr ? alert->level.view() : "");
      Require(level == model.LevelOf(serial), model.name, " ", serial, " is at \"", level,
              "\", and should be at \"", model.LevelOf(serial), "\"; it ends at ",
              FormatInstant(thing.ends_at), ", and it is ", FormatInstant(model.now));
      Require(alert == nullptr || level == "Greatly" || alert->due_at == thing.ends_at, model.name,
              " ", serial, " has an alert that is out of date");
    }
  }

  simulate::Dice dice_;
  const bool gentle_ = dice_.OneIn(3);  // Nothing is damaged or restored.
  // One shard, and the faults that must come together to mislead a website.
  const bool focused_ = dice_.OneIn(3);
  FakeClock clock_{Rig::kWorldStart + std::chrono::days(3650)};
  FaultyDisk disk_;
  ScratchFolder folder_;
  ScratchFolder backups_;
  config::Settings settings_ = config::LoadSettings("", {}).value();
  catalog::Catalog catalog_ = catalog::Catalog::Load({}).value();
  ModelLinks links_{clock_};
  ModelWeb web_{links_, dice_};
  ModelPlayers players_{links_, dice_};
  FakeBroker broker_;
  std::unique_ptr<intake::DataFolder> data_;
  std::optional<outputs::Outputs> outputs_;
  outputs::Follower* kafka_ = nullptr;
  std::unique_ptr<intake::Loop> loop_;

  bool intruded_ = false;
  bool clocks_were_wrong_ = false;
  Millis wall_error_{};
  std::map<Position, std::string> history_;  // The events that Kafka is owed.
  std::set<std::string, std::less<>> marks_;
  std::set<std::string> loss_notes_;
  Position read_ = 0;
  Position trimmed_ = 0;
  int losses_ = 0;
  watch::State replayed_{settings_.alerts, catalog_.things()};
  watch::FactReader facts_;
};

// SHARDWIRE_FAULTS says how many to meet at least, and SHARDWIRE_SEED which story is the first.
TEST(Year, NothingIsLostUnannouncedAndNoAlertOrMailIsFalseOrMissing) {
  const auto wanted = static_cast<std::int64_t>(NumberFromEnvironment("SHARDWIRE_FAULTS", 400));
  std::int64_t faults = 0;
  std::int64_t repairs = 0;
  std::int64_t mails = 0;
  std::int64_t messages = 0;
  int stories = 0;
  for (std::uint64_t seed = NumberFromEnvironment("SHARDWIRE_SEED", 1); faults < wanted;
       ++seed, ++stories) {
    ASSERT_TRUE(Survives(Cat("SHARDWIRE_SEED=", seed, " SHARDWIRE_FAULTS=1"), [&] {
      Year year(seed);
      year.Run(200);
      year.HealAndCheck();
      faults += year.faults;
      repairs += year.repairs;
      mails += year.mails();
      messages += year.messages();
    }));
  }
  std::cout << faults << " faults in " << stories << " stories, with " << repairs << " repairs, "
            << mails << " mails from websites and " << messages << " messages to subscribers\n";
  EXPECT_GT(mails, 0);
  EXPECT_TRUE(stories < 10 || (repairs > 0 && messages > 0));
}

}  // namespace
}  // namespace shardwire::pipeline
