#include <gmock/gmock.h>

#include "base/limits.h"
#include "outputs/outputs.h"
#include "store/format.h"
#include "support/fake_clock.h"
#include "support/scratch_folder.h"

namespace shardwire::outputs {
namespace {

using testing::ElementsAre;

struct Collector final : Output {
  explicit Collector(Feed& from) : feed(from) {}

  absl::StatusOr<Progress> Deliver(bool /*stopping*/) override {
    SW_TRY(failure);
    SW_TRY(feed.Scan(feed.cursor(), [this](const Record& record) {
      events.emplace_back(record.event);
      last_bytes = record.event.data();
      feed.Confirm(record.position);
      return true;
    }));
    return Progress::kWell;
  }

  Feed& feed;
  absl::Status failure;
  std::vector<std::string> events;
  const char* last_bytes = nullptr;
};

class Followers : public testing::Test {
 protected:
  Collector& Add(const std::string& name, bool holds_back = false) {
    Follower& follower =
        *outputs_
             ->Add({name, "", "it",
                    holds_back ? Follower::Claim::kHoldsBack : Follower::Claim::kNone},
                   *journal_, clock_)
             .value();
    auto collector = std::make_unique<Collector>(follower.feed());
    Collector& kept = *collector;
    follower.Attach(std::move(collector));
    return kept;
  }
  SharedBatch Store(const std::string& event) {
    Batch batch{.first = journal_->last().position + 1};
    batch.Append({.topic = "t", .shard = "s"}, [&](std::string& out) { out += event; });
    EXPECT_TRUE(journal_->Write({.batches = {&batch, 1}, .cursors = outputs_->Cursors()}).ok());
    SharedBatch shared = std::make_shared<const Batch>(std::move(batch));
    for (Follower& follower : outputs_->followers()) follower.feed().Offer({&shared, 1});
    return shared;
  }
  void Step() {
    for (Follower& follower : outputs_->followers()) follower.Step().IgnoreError();
  }

  ScratchFolder folder_;
  FakeClock clock_{Instant()};
  std::unique_ptr<store::Journal> journal_ = store::Journal::Open(folder_.path(), 1).value();
  std::optional<Outputs> outputs_{std::in_place};
};

TEST_F(Followers, OneThatKeepsUpIsHandedTheSyncedBytesThemselves) {
  Store("from the journal");
  const Collector& output = Add("a");
  const SharedBatch batch = Store("fresh");
  Step();
  EXPECT_THAT(output.events, ElementsAre("from the journal", "fresh"));
  EXPECT_EQ(output.last_bytes, &batch->bytes[batch->bytes.find("fresh")]);
}

TEST_F(Followers, OneThatIsStuckHoldsLittleMemoryAndCatchesUpFromTheJournal) {
  Collector& stuck = Add("stuck");
  const Collector& well = Add("well");
  stuck.failure = Failure("it is down");
  const std::weak_ptr<const Batch> first = Store("first");
  for (char letter = 'a'; letter < 'g'; ++letter) Store(std::string(kMiB, letter));
  EXPECT_TRUE(first.expired());
  Step();
  EXPECT_EQ(outputs_->Find("stuck")->trouble(), "it is down");
  EXPECT_EQ(well.events.size(), 7U);
  stuck.failure = absl::OkStatus();
  Step();
  EXPECT_TRUE(stuck.events == well.events);
  EXPECT_EQ(outputs_->Find("stuck")->trouble(), "");
}

TEST_F(Followers, EachGoesOnFromItsOwnStoredCursor) {
  Add("ahead");
  Add("behind").failure = Failure("it is down");
  Store("one");
  Step();
  Store("two");
  outputs_.emplace();
  journal_.reset();
  journal_ = store::Journal::Open(folder_.path(), 2).value();
  const Collector& ahead = Add("ahead");
  const Collector& behind = Add("behind");
  Step();
  EXPECT_THAT(ahead.events, ElementsAre("two"));
  EXPECT_THAT(behind.events, ElementsAre("one", "two"));
}

TEST_F(Followers, OnlyOneThatHoldsBackStopsRetention) {
  Store("dropped");
  Collector& other = Add("other");
  EXPECT_EQ(outputs_->HeldBackAt(), std::nullopt);
  Add("holder", true).feed.Confirm(1);
  EXPECT_EQ(outputs_->HeldBackAt(), 1);
  Store("kept");
  ASSERT_TRUE(journal_->TrimStep({.may_drop_through = 1}).ok());
  Step();
  Step();
  EXPECT_THAT(other.events, ElementsAre("kept"));
}

}  // namespace
}  // namespace shardwire::outputs
