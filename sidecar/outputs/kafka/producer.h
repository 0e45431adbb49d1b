#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "base/wakeup.h"
#include "event/batch.h"
#include "outputs/kafka/options.h"
#include "outputs/kafka/survey.h"
#include "outputs/kafka/topics.h"
#include "outputs/kafka/transactions.h"

namespace shardwire::kafka {

// One librdkafka producer, for one thread. It takes consecutive records, and tells up to where
// the broker has confirmed every one. After a failure it is thrown away, and another starts from
// that place.
class Producer {
 public:
  // An event in a batch that the broker will never take as it is.
  struct Refused {
    Position position = 0;
    std::size_t bytes = 0;
    std::string reason;
  };

  // `wakeup` is notified when Poll has news. It and `options` outlive the producer.
  static absl::StatusOr<std::unique_ptr<Producer>> Create(const Options& options,
                                                          const Lessons& lessons,
                                                          const Wakeup& wakeup);
  virtual ~Producer() = default;

  // These block for a few seconds at most.
  virtual absl::Status CheckBrokers() = 0;
  virtual absl::StatusOr<TopicList> ListTopics() = 0;
  virtual absl::StatusOr<Creations> CreateTopics(const std::vector<Topic>& topics) = 0;
  virtual absl::StatusOr<Ends> AskEnds(const std::string& topic, int partitions) = 0;
  // The result does not need this producer.
  virtual absl::StatusOr<std::unique_ptr<Survey>> Read(const std::string& topic, const Ends& from,
                                                       Survey::Extent extent) = 0;

  // Only while nothing is unconfirmed.
  virtual void StartAfter(Position position) = 0;
  virtual Transactions& transactions() = 0;

  // False where the record must wait: too much is unconfirmed, or the producer has failed.
  virtual bool Send(const Record& record, std::optional<int> partition) = 0;
  // Why the last Send failed, where librdkafka itself found the record too large.
  virtual std::optional<std::string> TakeOwnRefusal() = 0;
  // Passes over the next record as if it were confirmed.
  virtual void Skip() = 0;
  // Takes in the broker's answers. A failure is final for this producer.
  virtual absl::Status Poll() = 0;

  // What the broker's answers have shown since the last call, of the records that had a partition.
  virtual std::map<std::string, Ends> TakeEnds() = 0;
  virtual const std::vector<Refused>& refused() const = 0;
  // After a failure: the topic at fault, where it is one topic's; else empty.
  virtual std::string blamed() const = 0;
  // The topic of the oldest record that is unconfirmed, if any.
  virtual std::string awaited() const = 0;
  // The records past `confirmed` that the broker has all the same.
  virtual std::vector<Position> ConfirmedAhead() const = 0;
  virtual Position sent() const = 0;
  virtual Position confirmed() const = 0;
  // Whether a connection has failed since the last CheckBrokers.
  virtual bool lost_connection() const = 0;
};

}  // namespace shardwire::kafka
