#pragma once

#include "http/backend.h"
#include "pipeline/core.h"
#include "pipeline/intake_loop.h"
#include "pipeline/mailbox.h"

namespace shardwire::pipeline {

// What the HTTP thread sees of the sidecar. It reaches the state only through the mailbox.
class HttpBackend final : public http::Backend {
 public:
  HttpBackend(store::Reader reader, Core& core, IntakeLoop& loop, Mailbox& mailbox)
      : reader_(std::move(reader)), core_(core), loop_(loop), mailbox_(mailbox) {}

  absl::StatusOr<http::EventPage> ReadEvents(
      const http::EventQuery& query, absl::FunctionRef<void(std::string_view)> take) override;
  absl::StatusOr<http::RepublishProgress> Republish(
      const std::optional<http::KafkaTarget>& start) override;
  absl::StatusOr<http::StatePage> ReadState(const StateQuery& query, http::EventSink take) override;
  absl::StatusOr<SidecarStatus> ReadStatus() override;
  absl::StatusOr<WorldSummary> Summarise() override;
  absl::StatusOr<std::string> DescribeOptions(const std::string& shard) override;
  absl::StatusOr<http::OptionTicket> ChangeOptions(const http::OptionChange& change) override;
  absl::StatusOr<bool> IsConfirmed(const http::OptionTicket& ticket) override;
  absl::StatusOr<ProbeStatus> RunProbe() override;
  std::vector<std::string> ReasonsNotReady() override;

 private:
  store::Reader reader_;
  Core& core_;
  IntakeLoop& loop_;
  Mailbox& mailbox_;
  Instant started_at_ = Now();
};

// On the main thread, and only where there is a Kafka.
http::RepublishProgress RepublishProgressOf(const Core& core, IntakeLoop& loop);

}  // namespace shardwire::pipeline
