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
#include "api/status.h"
#include "base/limits.h"
#include "notify/book.h"
#include "outputs/market/search.h"
#include "upkeep/cleanup.h"
#include "watch/state_query.h"

namespace shardwire::api {

struct EventQuery {
  std::string after;  // Empty: from the oldest kept. "now": from the end.
  std::size_t limit = 0;
  std::string topic;             // A short name. Empty: every topic.
  std::size_t bytes = 8 * kMiB;  // A page ends with the event that reaches this size.
};

struct EventPage {
  std::string next;
  bool more = false;
};

struct StatePage {
  std::optional<std::string> next;
  std::string cursor;
};

// Where a caller expects the state to go. An empty field expects nothing.
struct KafkaTarget {
  std::string brokers;
  std::string topic_prefix;
  bool prune = false;
};

struct RepublishProgress {
  bool done = false;
  std::int64_t events = 0;
  std::int64_t pruned = 0;
  std::string trouble;  // What holds it up, if anything.
};

struct OptionChange {
  using Typed = std::vector<std::pair<std::string, std::string>>;

  std::string shard;           // Empty: the only one that is connected.
  std::optional<Typed> typed;  // Absent: save what is staged.
};

struct OptionTicket {
  std::string shard;
  std::int64_t number = 0;
};

struct PublicShard {
  std::string name;
  bool up = false;
  std::optional<std::int64_t> online;
};

// How far an account's news has got, on one shard.
struct Delivery {
  // One that takes notices, and whether it has delivered the latest.
  struct Output {
    std::string kind;
    std::string name;
    bool delivered = false;
    std::string trouble;
  };

  watch::AccountNews news;
  std::vector<Output> outputs;
};

using EventSink = absl::FunctionRef<void(std::string_view event)>;

// Called on any of the HTTP server's threads. OutOfRange is answered with 410, InvalidArgument with
// 400, and any other failure with 503.
class Backend {
 public:
  virtual ~Backend() = default;

  // Both hand over a page of bounded bytes.
  virtual absl::StatusOr<EventPage> ReadEvents(const EventQuery& query, EventSink take) = 0;
  virtual absl::StatusOr<StatePage> ReadState(const watch::StateQuery& query, EventSink take) = 0;

  virtual absl::StatusOr<market::Found> SearchMarket(const market::Search& search) = 0;
  virtual absl::StatusOr<std::vector<market::Property>> ListProperties() = 0;
  virtual absl::StatusOr<std::vector<PublicShard>> ListPublicShards() = 0;
  // Returns once the use of the code is synced. After a failure, the code is as it was.
  virtual absl::StatusOr<watch::LinkedAccount> RedeemLink(const std::string& hash) = 0;

  // No shard means every one, and no account those whose messages were refused. Unsubscribe returns
  // once that is synced.
  using Subscribers = std::vector<std::pair<notify::Account, notify::Subscriber>>;
  virtual Subscribers FindSubscribers(const notify::Account& account) = 0;
  virtual absl::StatusOr<std::vector<notify::Account>> Unsubscribe(const std::string& shard,
                                                                   const std::string& who) = 0;

  virtual std::vector<Delivery> TraceNews(const std::string& acct) = 0;
  virtual absl::StatusOr<SidecarStatus> ReadStatus() = 0;
  virtual absl::StatusOr<watch::WorldSummary> Summarise() = 0;

  // As JSON.
  virtual absl::StatusOr<std::string> DescribeOptions(const std::string& shard) = 0;
  virtual absl::StatusOr<OptionTicket> ChangeOptions(const OptionChange& change) = 0;
  // False while the answer may yet come. It fails once it cannot.
  virtual absl::StatusOr<bool> IsConfirmed(const OptionTicket& ticket) = 0;
  // Starts a run, and does not wait for it.
  virtual absl::StatusOr<control::ProbeStatus> RunProbe() = 0;

  // With a target, starts anew. Without one, only reports.
  virtual absl::StatusOr<RepublishProgress> Republish(const std::optional<KafkaTarget>& start) = 0;

  // With a clean-up, starts it, or only says what would go. Without one, only reports.
  virtual absl::StatusOr<upkeep::CleanupProgress> CleanUp(
      const std::optional<upkeep::Cleanup>& start, bool dry_run) = 0;
  virtual std::string DataFolder() = 0;
  // Shown without a token, so they hold no player data. Empty where all is well.
  virtual std::vector<std::string> ReasonsNotReady() = 0;
};

}  // namespace shardwire::api
