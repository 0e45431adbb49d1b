// A large shard's worst hour, against a small quota.

#include <gtest/gtest.h>

#include "outputs/owed/letter_courier.h"
#include "pipeline/model_links.h"
#include "pipeline/rig.h"

namespace shardwire::pipeline {
namespace {

class Postbox final : public owed::Way<notify::Letter> {
 public:
  using Sent = std::vector<std::pair<Instant, std::string>>;
  explicit Postbox(Sent& sent) : sent_(sent) {}

  std::optional<owed::Receipt> Send(const notify::Letter& letter, Instant now) override {
    if (!letter.is_check()) sent_.emplace_back(now, letter.to.name);
    return owed::Receipt();
  }

 private:
  Sent& sent_;
};

TEST(Quota, AThousandWarningsAmongTenThousandSubscribersGoInTheOrderOfTheirDates) {
  constexpr int kSubscribers = 10'000, kWarnings = 1000, kPerHour = 100;
  log::SetLevel(log::Level::kError);
  const ScratchFolder folder;
  const config::Settings settings = config::LoadSettings("", {"data_dir=" + folder.path()}).value();
  const catalog::Catalog catalog = catalog::Catalog::Load(settings).value();
  const auto data = intake::DataFolder::Open(settings, catalog).value();
  FakeClock clock(Rig::kWorldStart);
  for (int n = 0; n < kSubscribers; ++n) {
    data->book.Edit({"yew", Cat("u", n)}, clock.Read().wall, [n](notify::Subscriber& one) {
      one = {.ever_subscribed = true, .subscription = {{.to = {.name = Cat(n)}}}};
    });
  }
  Postbox::Sent sent;
  outputs::Outputs outputs;
  outputs::Follower* const mail =
      outputs.Add({"mail", "", "", outputs::Follower::Claim::kOwes}, *data->journal, clock).value();
  mail->Attach(std::make_unique<owed::LetterCourier>(
      owed::LetterCourier::Sources{notify::Channel::kMail, data->book, data->state, kPerHour},
      std::make_unique<Postbox>(sent), mail->feed(), clock, 1));
  intake::Loop loop(settings, catalog, "", *data, outputs, clock);

  simulate::Dice dice(1);
  ModelLinks links(clock);
  links.Attach(loop.receiver());
  ModelShard& shard =
      links.links.emplace_back(ModelLinks::Link{{"yew", true, Rig::kWorldStart, dice}}).shard;
  // Neither the serials nor the names are in the order of the dates.
  const auto account_at = [](int place) { return place * 7919 % kSubscribers; };
  for (int place = 0; place < kWarnings; ++place) {
    const Instant due = shard.now + std::chrono::hours(13) + std::chrono::seconds(30 * place);
    shard.Send("house.decay", Cat(R"("serial":"0x)", absl::Hex(1 + place * 37 % kWarnings),
                                  R"(","stage":"IDOC","ownerAcct":"u)", account_at(place),
                                  R"(","schedule":{"dynamicDecay":true,"nextStage":")",
                                  FormatInstant(due), "\"}"));
  }
  shard.ShutDown();
  // The model's own sweep would take these houses away.
  links.links.front().sweeps = false;

  for (int turns = 0; sent.size() < kWarnings; ++turns) {
    ASSERT_LT(turns, 20'000) << sent.size() << " were sent";
    ASSERT_TRUE(loop.Turn(&links).ok());
    ASSERT_TRUE(mail->Step().ok());
    if (!mail->health().trouble.empty()) clock.Sleep(std::chrono::minutes(1));
  }
  for (int place = 0; place < kWarnings; ++place) {
    ASSERT_EQ(sent[place].second, Cat(account_at(place))) << place;
    if (place >= kPerHour) {
      ASSERT_GE(sent[place].first - sent[place - kPerHour].first, std::chrono::hours(1));
    }
  }
  EXPECT_LT(sent[kPerHour - 1].first - sent[0].first, std::chrono::minutes(1));
  EXPECT_LT(sent.back().first - sent.front().first, std::chrono::minutes(9 * 60 + 30));
}

}  // namespace
}  // namespace shardwire::pipeline
