#include "pipeline/http_backend.h"

#include "base/status.h"
#include "pipeline/event_pages.h"
#include "pipeline/options_json.h"
#include "pipeline/status_report.h"
#include "rules/queries.h"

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

// The main thread only picks the events; they are loaded here.
absl::StatusOr<http::StatePage> HttpBackend::ReadState(const StateQuery& query,
                                                       http::EventSink take) {
  constexpr std::size_t kMaxPageBytes = 8 * kMiB;
  std::vector<rules::Selected> selected;
  Position true_at = 0;
  SW_TRY(mailbox_.Call([&]() -> absl::Status {
    if (loop_.has_uncommitted())
      return Failure("the state cannot be stored: ", loop_.pause_reason().Get());
    true_at = core_.journal->last().position;
    SW_ASSIGN(selected, rules::Select(core_.state, query));
    return absl::OkStatus();
  }));
  SW_ASSIGN(const Cursor cursor, reader_.CursorAt(true_at));
  http::StatePage page{.cursor = cursor.ToString()};
  std::size_t bytes = 0;
  const auto hand_over = [&](const Record& record) {
    bytes += record.event.size();
    take(record.event);
  };
  for (std::size_t i = 0; i < selected.size() && !page.next; ++i) {
    // One that is gone by now has been replaced by an event after the cursor.
    SW_TRY(reader_.ReadOne(selected[i].position, hand_over).status());
    const bool full = i + 1 == query.limit || bytes >= kMaxPageBytes;
    if (full && i + 1 < selected.size()) page.next = selected[i].key;
  }
  return page;
}

absl::StatusOr<SidecarStatus> HttpBackend::ReadStatus() {
  SW_ASSIGN(SidecarStatus status,
            mailbox_.Ask<SidecarStatus>([&] { return GatherStatus(core_, loop_, ReadClocks()); }));
  status.started_at = started_at_;
  return status;
}

absl::StatusOr<WorldSummary> HttpBackend::Summarise() {
  return mailbox_.Ask<WorldSummary>([&] { return rules::Summarise(core_.state); });
}

absl::StatusOr<std::string> HttpBackend::DescribeOptions(const std::string& shard) {
  return mailbox_.Ask<std::string>([&]() -> absl::StatusOr<std::string> {
    SW_ASSIGN(const std::string chosen, loop_.options().Choose(shard));
    return OptionsJson(chosen, loop_.options().book(chosen), Uptime());
  });
}

absl::StatusOr<http::OptionTicket> HttpBackend::ChangeOptions(const http::OptionChange& change) {
  SW_ASSIGN(const control::Values changes,
            change.typed ? control::ParseChanges(*change.typed) : control::Values());
  return mailbox_.Ask<http::OptionTicket>([&]() -> absl::StatusOr<http::OptionTicket> {
    OptionsDesk& desk = loop_.options();
    SW_ASSIGN(const std::string shard, desk.Choose(change.shard));
    SW_ASSIGN(const auto ticket,
              change.typed ? desk.Set(shard, changes, Uptime()) : desk.Save(shard, Uptime()));
    return http::OptionTicket{shard, ticket};
  });
}

absl::StatusOr<bool> HttpBackend::IsConfirmed(const http::OptionTicket& ticket) {
  using Fate = control::OptionBook::Fate;
  SW_ASSIGN(const Fate fate, mailbox_.Ask<Fate>([&] {
    return loop_.options().book(ticket.shard).FateOf(ticket.number);
  }));
  if (fate != Fate::kUnconfirmed) return fate == Fate::kConfirmed;
  return Failure("shard ", ticket.shard,
                 " did not confirm the change within 5 s; it may yet apply it, or have declined "
                 "it, so check `shardwire options list` and the emitter's console");
}

absl::StatusOr<ProbeStatus> HttpBackend::RunProbe() {
  return mailbox_.Ask<ProbeStatus>([&] {
    loop_.prober().RunNow(Uptime());
    return loop_.prober().status();
  });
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
