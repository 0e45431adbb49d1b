// Whatever is done to the journal and to the topics, a new consumer ends with the state.

#include <gtest/gtest.h>

#include <fstream>
#include <functional>

#include "intake/carry_over.h"
#include "pipeline/model_links.h"
#include "pipeline/rig.h"
#include "store/recovery.h"

namespace shardwire::pipeline {
namespace {

constexpr std::array kTopics = {"houses", "vendors", "notices", "guilds"};
constexpr std::array kAccounts = {"aldric", "brina", "cedric"};

class Story {
 public:
  explicit Story(std::uint64_t seed) : dice_(seed) {
    log::SetLevel(log::Level::kError);
    std::ofstream(files_.path() + "/guild.json") << "{}";
    std::ofstream(settings_.overlay = files_.path() + "/overlay.toml") << R"(
      inherit = true
      topics.guilds.compacted = true
      kinds."guild.seat" = { schema = "guild.json", topic = "guilds", key = "guild" }
      kinds."guild.gone" = { schema = "guild.json", topic = "guilds", key = "guild", tombstone = true })";
    settings_.data_dir = folder_.path();
    settings_.journal.max_size = seed % 2 == 0 ? 96 * kKiB : 64 * kMiB;
    catalog_ = catalog::Catalog::Load(settings_).value();
    Start();
    if (dice_.OneIn(3)) BackUp();  // It knows of no shard, and of no partition.
    for (const char* name : {"britannia", "siege"})
      links_.links.push_back({{name, true, Rig::kWorldStart, dice_}});
  }

  void Run() {
    for (int step = 0; step < 150; ++step) {
      if (!links_.links.empty()) Play();
      if (dice_.OneIn(5)) Meddle();
      Step();
    }
    broker_.down = false;
    std::string odd;
    for (int calm = 0, steps = 0; calm < 20; ++steps) {
      Require(steps < 1000 || odd.empty(), odd);
      Step();
      odd = Mismatch(broker_, *data_, catalog_, dice_);
      calm = odd.empty() ? calm + 1 : 0;
    }
    for (const char* topic : kTopics) {
      std::map<std::string, int> homes;
      for (const FakeBroker::Message& one : broker_.topics[topic].messages) {
        Require(homes.emplace(one.key, one.partition).first->second == one.partition, one.key,
                " has moved");
      }
    }
  }

 private:
  ModelLinks::Link& AnyLink() {
    return *std::next(links_.links.begin(), dice_.Between(0, std::ssize(links_.links) - 1));
  }

  void Play() {
    ModelShard& shard = AnyLink().shard;
    const std::string owners = Cat(R"("ownerAcct":")", dice_.Pick(kAccounts),
                                   R"(","house":{"ownerAcct":")", dice_.Pick(kAccounts), "\"}");
    const std::string guild =
        Cat(R"("guild":")", dice_.Pick(std::array{"Yew", "Cove", "Brina"}), "\"");
    switch (dice_.Between(0, 5)) {
      case 0:
        return shard.Send("vendor.listing",
                          Cat(R"("serial":"0x)", dice_.Between(100, 109), "\",", owners));
      case 1:
        return shard.Send(dice_.OneIn(4) ? "guild.gone" : "guild.seat", Cat(guild, ",", owners));
      default:
        return shard.Live();
    }
  }

  void Meddle() {
    switch (dice_.Between(0, 10)) {
      case 0:
      case 1:
        return loop_->cleaner().Start({.acct = dice_.Pick(kAccounts)}).IgnoreError();
      case 2:
        if (links_.links.size() == 2 && dice_.OneIn(2)) {
          links_.Cut(links_.links.back());
          links_.links.pop_back();
        }
        return loop_->cleaner().Start({.shard = "siege"}).IgnoreError();
      case 3:
        return BackUp();
      case 4:
        return Restore();
      case 5:
        broker_.topics[dice_.Pick(kTopics)].partitions += static_cast<int>(dice_.Between(1, 3));
        return clock_.Sleep(std::chrono::seconds(dice_.Between(0, 40)));
      case 6: {  // The topic is deleted and made again, which no producer outlives.
        FakeBroker::Topic& topic = broker_.topics[dice_.Pick(kTopics)];
        topic = {topic.partitions + static_cast<int>(dice_.Between(0, 2))};
        broker_.fails_next_poll = true;
        return;
      }
      case 7:
        broker_.down = !broker_.down && dice_.OneIn(2);
        return;
      case 8:
        broker_.fails_next_poll = true;
        return;
      default:
        Stop();
        return Start();
    }
  }

  std::string backup() const { return files_.path() + "/backup"; }

  void BackUp() {
    std::filesystem::remove(backup());
    Require(store::Reader::Open(folder_.path())->CopyTo(backup()).ok(), "no backup");
  }

  void Restore() {
    if (!std::filesystem::exists(backup())) return;
    Stop();
    const absl::Status restored =
        store::Restore(folder_.path(), backup(), std::bind_front(intake::CarryOver, settings_));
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

  void Start() {
    data_ = intake::DataFolder::Open(settings_, catalog_).value();
    const store::Journal& journal = *data_->journal;
    kafka_ = AddFakeKafka(outputs_.emplace(), journal, settings_, catalog_, broker_, dice_, clock_);
    loop_ = std::make_unique<intake::Loop>(settings_, catalog_, "", *data_, *outputs_, clock_);
    links_.Attach(loop_->receiver());
  }

  void Step() {
    const absl::Status status = loop_->Turn(&links_);
    Require(status.ok(), "the sidecar stopped: ", status.message());
    const absl::Status sent = kafka_->Step();
    Require(!IsFatal(sent), "delivery stopped: ", sent.message());
  }

  simulate::Dice dice_;
  FakeClock clock_{Rig::kWorldStart + std::chrono::days(3650)};
  FaultyDisk disk_;
  ScratchFolder folder_;
  ScratchFolder files_;
  config::Settings settings_ = config::LoadSettings("", {}).value();
  catalog::Catalog catalog_;
  ModelLinks links_{clock_};
  FakeBroker broker_;
  std::unique_ptr<intake::DataFolder> data_;
  std::optional<outputs::Outputs> outputs_;
  outputs::Follower* kafka_ = nullptr;
  std::unique_ptr<intake::Loop> loop_;
};

// SHARDWIRE_SEEDS says how many stories to run, and SHARDWIRE_SEED which is the first.
TEST(CompactedTopics, GiveTheStateToAConsumerThatReadsThePartitionsInAnyOrder) {
  const std::uint64_t first = NumberFromEnvironment("SHARDWIRE_SEED", 1);
  for (std::uint64_t seed = first; seed < first + NumberFromEnvironment("SHARDWIRE_SEEDS", 30);
       ++seed) {
    EXPECT_TRUE(Survives(Cat("SHARDWIRE_SEED=", seed, " SHARDWIRE_SEEDS=1"),
                         [seed] { Story(seed).Run(); }));
  }
}

}  // namespace
}  // namespace shardwire::pipeline
