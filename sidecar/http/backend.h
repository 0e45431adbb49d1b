// What the routes need from the rest of the sidecar.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace shardwire::http {

struct EventQuery {
  std::string after;  // Empty: from the oldest kept. "now": from the end.
  std::size_t limit = 0;
  std::string topic;  // A short name. Empty: every topic.
};

struct EventPage {
  std::string next;
  bool more = false;
};

// Where a caller expects the state to go. An empty field expects nothing.
struct KafkaTarget {
  std::string brokers;
  std::string topic_prefix;
};

struct RepublishProgress {
  bool done = false;
  std::int64_t events = 0;
  std::string trouble;  // What holds it up, if anything.
};

// Called on the HTTP thread only.
class Backend {
 public:
  virtual ~Backend() = default;

  // Hands over a page of bounded bytes, oldest first. OutOfRange is answered with 410,
  // InvalidArgument with 400, and any other failure with 503.
  virtual absl::StatusOr<EventPage> ReadEvents(
      const EventQuery& query, absl::FunctionRef<void(std::string_view event)> take) = 0;

  // With a target, starts anew. Without one, only reports.
  virtual absl::StatusOr<RepublishProgress> Republish(const std::optional<KafkaTarget>& start) = 0;

  // Shown without a token, so they hold no player data. Empty where all is well.
  virtual std::vector<std::string> ReasonsNotReady() = 0;
};

}  // namespace shardwire::http
