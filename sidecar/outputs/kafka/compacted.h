// Keeps the compacted topics equal to the state.
//
// - A key never changes its partition, however many a topic gains.
// - A topic that is new, has become shorter, or has missed events gets the live events again.
// - One that may be ahead of the journal is read, and its stale keys get tombstones.
//
// What is due is remembered with the cursor. No event is sent until that is stored, since the event
// could hide the reason from the next start.
#pragma once

#include "outputs/kafka/producer.h"
#include "outputs/kafka/topic_gates.h"

namespace shardwire::kafka {

class CompactedTopics {
 public:
  CompactedTopics(const Options& options, outputs::Feed& feed, TopicGates& gates);

  absl::Status Review(const TopicList& listed, Producer& producer);
  // Before the cursor passes what the producer has had confirmed.
  void NoteEnds(Producer& producer);
  void OnCreated(const std::string& topic, const Producer& producer);
  // Sees each record in order. Returns whether it may go on.
  bool Passes(const Record& record);
  // Absent where librdkafka is to choose.
  std::optional<int> PartitionFor(const Record& record);
  absl::Status Step(Producer& producer, Millis uptime);

 private:
  void OnEmpty(const std::string& topic, int count, const Producer& producer);
  void Adopt(const std::string& topic, int count, Producer& producer);
  bool IsAhead(const std::string& topic, const Ends& known, Producer& producer);
  void OnErrandDone();
  absl::Status ReadStale(const Remembered& topic, Producer& producer);

  const Options& options_;
  outputs::Feed& feed_;
  TopicGates& gates_;
  std::map<std::string, int, std::less<>> counts_;  // The partitions that each has now.
  const Position first_end_;                        // Of the journal, in this run.
  Position last_loss_;
  std::map<std::string, std::int64_t> on_errand_;  // Each topic's doubts when its work began.
  bool copying_ = false;                           // Else the errand is to prune.
  std::unique_ptr<Survey> survey_;
  std::map<std::string, Millis> read_again_at_;
};

}  // namespace shardwire::kafka
