// Which topics take events, and what waits for the others.
//
// A topic in trouble is closed: its events are passed over, and its cursor stays where it was. Once
// it looks well again it goes on trial, and one event is sent alone before the rest follow.

#pragma once

#include <map>
#include <optional>
#include <string>

#include "event/batch.h"
#include "outputs/feed.h"
#include "outputs/kafka/memo.h"
#include "outputs/kafka/options.h"
#include "outputs/kafka/topic_cursors.h"

namespace shardwire::kafka {

class TopicGates {
 public:
  // It goes on from what the feed remembers, and keeps the feed up to date.
  TopicGates(const Options& options, outputs::Feed& feed);

  void Close(const std::string& topic, const std::string& reason);
  void OpenOnTrial(const std::string& topic);
  bool IsClosed(std::string_view topic) const;
  bool IsOnTrial(std::string_view topic) const;
  void PassTrial(std::string_view topic);
  bool AnyClosed() const;
  std::vector<std::string> ClosedTopics() const;

  // Whether to send it. One for a closed topic is noted as waiting.
  bool Admit(const Record& record);
  // Where a producer must start. `oldest` is the journal's own start.
  Position StartAfter(Position oldest);
  const TopicCursors& cursors() const { return cursors_; }
  TopicCursors AdvancedTo(Position position) const;
  void Advance(Position position);
  void Merge(const TopicCursors& other);

  // What CompactedTopics remembers, which is stored with the cursors.
  const std::map<std::string, Remembered, std::less<>>& compacted() const { return compacted_; }
  void Edit(const std::string& topic, absl::FunctionRef<void(Remembered&)> edit);
  // The topic may lack live events that it was given, by its cursor or up to `given`. With `stale`
  // it may also hold others, unless it is unused.
  void Doubt(const std::string& topic, bool stale, Position given = 0);
  bool has_unstored_doubt() const { return has_unstored_doubt_; }
  void OnStored(std::string_view memo);
  // It stands while the topic is stale.
  void WarnOfStale(const std::string& topic, const std::string& text);

 private:
  struct Trouble {
    std::string reason;
    bool closed = true;
    bool told = false;
  };

  void Tell(const std::string& topic, Trouble& trouble);
  void Publish();

  const Options& options_;
  outputs::Feed& feed_;
  TopicCursors cursors_;
  std::map<std::string, Trouble, std::less<>> troubles_;
  std::map<std::string, Remembered, std::less<>> compacted_;
  bool has_unstored_doubt_ = false;
  std::map<std::string, std::string> stale_warnings_;
};

}  // namespace shardwire::kafka
