#pragma once

#include "api/backend.h"
#include "api/mailbox.h"
#include "api/status_report.h"
#include "store/reader_pool.h"

namespace shardwire::api {

// What the routes see of a running sidecar. Events and state are read on the caller's thread; the
// mailbox takes only short errands to the intake thread.
class LiveBackend final : public Backend {
 public:
  LiveBackend(const Parts& parts, Mailbox& mailbox)
      : parts_(parts), mailbox_(mailbox), readers_(parts.settings.data_dir) {}

  absl::StatusOr<EventPage> ReadEvents(const EventQuery& query,
                                       absl::FunctionRef<void(std::string_view)> take) override;
  absl::StatusOr<RepublishProgress> Republish(const std::optional<KafkaTarget>& start) override;
  absl::StatusOr<StatePage> ReadState(const watch::StateQuery& query, EventSink take) override;
  absl::StatusOr<market::Found> SearchMarket(const market::Search& search) override;
  absl::StatusOr<std::vector<market::Property>> ListProperties() override;
  absl::StatusOr<std::vector<PublicShard>> ListPublicShards() override;
  absl::StatusOr<watch::LinkedAccount> RedeemLink(const std::string& hash) override;
  Subscribers FindSubscribers(const notify::Account& account) override;
  absl::StatusOr<std::vector<notify::Account>> Unsubscribe(const std::string& shard,
                                                           const std::string& who) override;
  std::vector<Delivery> TraceNews(const std::string& acct) override;
  absl::StatusOr<SidecarStatus> ReadStatus() override;
  absl::StatusOr<watch::WorldSummary> Summarise() override;
  absl::StatusOr<std::string> DescribeOptions(const std::string& shard) override;
  absl::StatusOr<OptionTicket> ChangeOptions(const OptionChange& change) override;
  absl::StatusOr<bool> IsConfirmed(const OptionTicket& ticket) override;
  absl::StatusOr<control::ProbeStatus> RunProbe() override;
  absl::StatusOr<upkeep::CleanupProgress> CleanUp(const std::optional<upkeep::Cleanup>& start,
                                                  bool dry_run) override;
  std::string DataFolder() override;
  std::vector<std::string> ReasonsNotReady() override;

 private:
  const Parts parts_;
  Mailbox& mailbox_;
  store::ReaderPool readers_;
  Instant started_at_ = Now();
};

}  // namespace shardwire::api
