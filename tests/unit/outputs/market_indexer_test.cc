// From a shard's frames, through the journal, to what a player is shown.
#include <gmock/gmock.h>

#include "intake/intake.h"
#include "outputs/market/indexer.h"
#include "outputs/outputs.h"
#include "support/fake_clock.h"
#include "support/scratch_folder.h"

namespace shardwire::market {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class MarketIndexer : public testing::Test {
 protected:
  MarketIndexer() {
    follower_->Attach(
        std::make_unique<Indexer>(market_, follower_->feed(), state_, *catalog_.things()));
    Send(R"("kind":"server.hello","protocol":5,"shard":"britannia","bootId":"a")");
  }

  void Send(const std::string& members) {
    const std::string line = Cat("{", members, seq_ == 0 ? "" : Cat(R"(,"seq":)", seq_), "}");
    ++seq_;
    intake_.Take({1}, {line}, intake::Arrival::At({FromUnixMillis(1'788'220'800'000)}));
    ASSERT_TRUE(journal_->Write({.batches = log_.pending()}).ok());
    follower_->feed().Offer(log_.TakePending());
  }
  void List(int serial, const std::string& title, const std::string& members = "") {
    Send(Cat(R"("kind":"vendor.listing","serial":"0x)", serial, "\",", members,
             R"("items":[{"price":900,"cost":"private","title":")", title, "\"}]"));
  }
  absl::StatusOr<Found> Step() {
    EXPECT_TRUE(follower_->Step().ok());
    return market_.Find({.limit = 1000}, reader_);
  }
  std::vector<std::string> Shown() {
    absl::StatusOr<Found> found = Step();
    for (int left = 100; !found.ok() && left > 0; --left) found = Step();
    return found.value().items;
  }

  ScratchFolder folder_;
  FakeClock clock_{Instant()};
  const catalog::Catalog catalog_ = catalog::Catalog::Load({}).value();
  std::unique_ptr<store::Journal> journal_ = store::Journal::Open(folder_.path(), 1).value();
  store::Reader reader_ = store::Reader::Open(folder_.path()).value();
  EventLog log_{journal_->last()};
  watch::State state_{config::LoadSettings("", {}).value().alerts, catalog_.things()};
  intake::Intake intake_{catalog_, {}, {}, state_, log_};
  Market market_;
  outputs::Outputs outputs_;
  outputs::Follower* follower_ = outputs_.Add({kOutputName, "", "it"}, *journal_, clock_).value();
  int seq_ = 0;
};

TEST_F(MarketIndexer, ShowsOnlyWhatIsPublic) {
  List(1, "Katana", R"("shopName":"Arms","ownerAcct":"private","ownerName":"private",)");
  EXPECT_THAT(Shown(),
              ElementsAre(AllOf(HasSubstr(R"("title":"Katana")"), HasSubstr(R"("price":900)"),
                                HasSubstr(R"("shopName":"Arms")"),
                                HasSubstr(R"("shard":"britannia")"), Not(HasSubstr("private")))));
}

TEST_F(MarketIndexer, NeverGivesAPartWhileItIsBuilt) {
  for (int serial = 1; serial <= 100; ++serial) List(serial, "Katana");
  EXPECT_TRUE(absl::IsFailedPrecondition(market_.Find({.limit = 1}, reader_).status()));
  EXPECT_THAT(Shown(), SizeIs(100));
}

TEST_F(MarketIndexer, FollowsAVendorUntilItIsRemoved) {
  List(1, "Katana");
  EXPECT_THAT(Shown(), ElementsAre(HasSubstr("Katana")));
  List(1, "Axe");
  EXPECT_THAT(Shown(), ElementsAre(HasSubstr("Axe")));
  Send(R"("kind":"vendor.removed","serial":"0x1")");
  EXPECT_THAT(Shown(), IsEmpty());
}

TEST_F(MarketIndexer, ARejectedFrameHidesItsVendorUntilAGoodOne) {
  List(1, "Katana");
  EXPECT_THAT(Shown(), SizeIs(1));
  List(1, "Katana", R"("searchable":"no",)");
  EXPECT_THAT(Shown(), IsEmpty());
  List(1, "Katana");
  EXPECT_THAT(Shown(), SizeIs(1));
}

TEST_F(MarketIndexer, AShardThatTurnsVendorsOffShowsNone) {
  List(1, "Katana");
  EXPECT_THAT(Shown(), SizeIs(1));
  Send(R"("kind":"server.options","options":{"vendors.enabled":false})");
  EXPECT_THAT(Shown(), IsEmpty());
}

}  // namespace
}  // namespace shardwire::market
