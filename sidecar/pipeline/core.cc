#include "pipeline/core.h"

#include <filesystem>

#include "base/status.h"
#include "os/secret.h"
#include "outputs/kafka/delivery.h"
#include "outputs/market/indexer.h"
#include "outputs/owed/event_courier.h"
#include "outputs/owed/letter_courier.h"
#include "outputs/webhook/poster.h"

namespace shardwire::pipeline {
namespace {

absl::Status AddKafka(const config::Settings::Kafka& settings, Core& core) {
  store::Journal& journal = *core.folder->journal;
  if (settings.brokers.empty()) {
    const store::OutputCursor stored = journal.CursorOf(kafka::kOutputName);
    const store::OutputCursor marked{stored.position, kafka::MarkedAsOff(stored.memo)};
    return stored.memo.empty() || marked == stored
               ? absl::OkStatus()
               : journal.Write(store::Commit{.cursors = {{kafka::kOutputName, marked}}});
  }
  SW_ASSIGN(kafka::Options options,
            kafka::OptionsFrom(settings, core.catalog.overlay(), journal.id()));
  SW_ASSIGN(outputs::Follower* const follower,
            core.outputs.Add(kafka::IdentityOf(options), journal, SystemClock()));
  SW_ASSIGN(auto delivery, kafka::Delivery::Make(std::move(options), follower->feed(),
                                                 journal.last().epoch, SystemClock()));
  follower->Attach(std::move(delivery));
  return absl::OkStatus();
}

absl::Status AddMarket(const config::Settings& settings, Core& core) {
  // Format 2 kept the index in these, and no erasure would reach them.
  std::error_code ignored;
  for (const char* name : {"/market.db", "/market.seal"})
    std::filesystem::remove(settings.data_dir + name, ignored);
  if (!settings.market) return absl::OkStatus();
  SW_ASSIGN(outputs::Follower* const follower,
            core.outputs.Add({market::kOutputName, "", "its index"}, *core.folder->journal,
                             SystemClock()));
  follower->Attach(std::make_unique<market::Indexer>(core.market, follower->feed(),
                                                     core.folder->state, *core.catalog.things()));
  return absl::OkStatus();
}

absl::Status AddWebhook(const std::string& name, const config::Settings::Webhook& settings,
                        Core& core) {
  const store::Journal& journal = *core.folder->journal;
  SW_ASSIGN(webhook::Target target, webhook::Target::From(name, settings));
  for (const std::string& caution : target.Cautions(core.catalog.overlay()))
    log::Warning("webhook ", name, ": ", caution);
  owed::Wants wants = target.Wants();
  SW_ASSIGN(outputs::Follower* const follower,
            core.outputs.Add({"webhook", name, "its receiver", outputs::Follower::Claim::kOwes,
                              wants.Has(kAccountNotice.name) && !wants.for_people},
                             journal, SystemClock()));
  follower->Attach(
      std::make_unique<owed::EventCourier>(follower->identity().key(), std::move(wants),
                                           std::make_unique<webhook::Poster>(std::move(target)),
                                           follower->feed(), SystemClock(), RandomNumber()));
  return absl::OkStatus();
}

absl::Status AddWay(notify::Channel channel, WayToPlayers way, const config::Settings& settings,
                    Core& core) {
  if (!way) {
    SW_ASSIGN(way, WayFor(channel, settings));
  }
  if (!way) return absl::OkStatus();
  intake::DataFolder& folder = *core.folder;
  SW_ASSIGN(outputs::Follower* const follower,
            core.outputs.Add({NameOf(channel), "", "players", outputs::Follower::Claim::kOwes},
                             *folder.journal, SystemClock()));
  follower->Attach(std::make_unique<owed::LetterCourier>(
      owed::LetterCourier::Sources{channel, folder.book, folder.state,
                                   channel == notify::Channel::kMail ? settings.mail.per_hour : 0},
      std::move(way), follower->feed(), SystemClock(), RandomNumber()));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Core>> Core::Open(const config::Settings& settings,
                                                 const std::string& link_token, WayToPlayers mail) {
  SW_ASSIGN(catalog::Catalog catalog, catalog::Catalog::Load(settings));
  catalog.remarks().Log();
  SW_ASSIGN(auto folder, intake::DataFolder::Open(settings, catalog));
  std::unique_ptr<Core> core(new Core{std::move(catalog), std::move(folder)});
  SW_TRY(AddKafka(settings.kafka, *core));
  SW_TRY(AddMarket(settings, *core));
  for (const auto& [name, webhook] : settings.webhooks) SW_TRY(AddWebhook(name, webhook, *core));
  SW_TRY(AddWay(notify::Channel::kMail, std::move(mail), settings, *core));
  SW_TRY(AddWay(notify::Channel::kDiscord, nullptr, settings, *core));
  core->loop.emplace(settings, core->catalog, link_token, *core->folder, core->outputs,
                     SystemClock());
  for (outputs::Follower& follower : core->outputs.followers()) follower.Start();
  return core;
}

}  // namespace shardwire::pipeline
