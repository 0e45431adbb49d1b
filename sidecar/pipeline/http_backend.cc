#include "pipeline/http_backend.h"

#include "base/status.h"
#include "pipeline/event_pages.h"

namespace shardwire::pipeline {

absl::StatusOr<http::EventPage> HttpBackend::ReadEvents(
    const http::EventQuery& query, absl::FunctionRef<void(std::string_view)> take) {
  return ReadEventPage(reader_, core_.catalog.overlay(), query, take);
}

absl::StatusOr<http::RepublishProgress> HttpBackend::Republish(
    const std::optional<http::KafkaTarget>& start) {
  const config::Settings::Kafka& kafka = core_.settings.kafka;
  if (!core_.delivery) return Invalid("the running sidecar has no broker; set kafka.brokers");
  const auto differs = [](const std::string& expected, const std::string& actual) {
    return !expected.empty() && expected != actual;
  };
  if (start && (differs(start->brokers, kafka.brokers) ||
                differs(start->topic_prefix, kafka.topic_prefix))) {
    return Invalid("the running sidecar delivers to ", kafka.topic_prefix, ".* at ", kafka.brokers,
                   "; to republish elsewhere, stop it first");
  }
  http::RepublishProgress progress;
  SW_TRY(mailbox_.Call([&] {
    if (start) loop_.republisher().Start();
    progress = RepublishProgressOf(core_, loop_);
    return absl::OkStatus();
  }));
  return progress;
}

std::vector<std::string> HttpBackend::ReasonsNotReady() {
  std::vector<std::string> reasons;
  if (const std::string why = loop_.pause_reason().Get(); !why.empty()) {
    reasons.push_back("intake is paused: " + why);
  }
  if (const std::string why = core_.delivery ? core_.delivery->trouble() : ""; !why.empty()) {
    reasons.push_back("Kafka: " + why);
  }
  return reasons;
}

http::RepublishProgress RepublishProgressOf(const Core& core, IntakeLoop& loop) {
  const std::string trouble = core.delivery->trouble();
  return {.done = loop.republisher().IsDone(core.delivery->delivered()),
          .events = loop.republisher().copies(),
          .trouble = trouble.empty() ? loop.pause_reason().Get() : trouble};
}

}  // namespace shardwire::pipeline
