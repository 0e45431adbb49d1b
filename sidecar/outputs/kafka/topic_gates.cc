#include "outputs/kafka/topic_gates.h"

#include "base/log.h"

namespace shardwire::kafka {

TopicGates::TopicGates(const Options& options, outputs::Feed& feed)
    : options_(options), feed_(feed), cursors_{.rest = feed.cursor()} {
  for (const Topic& topic : options.topics) {
    if (topic.compacted) compacted_[topic.name].topic = topic.name;
  }
  for (const Remembered& one : ReadMemo(feed.memo())) {
    if (!one.behind_at && compacted_.contains(one.topic)) compacted_[one.topic] = one;
    if (!one.behind_at || options.Find(one.topic) == nullptr) continue;
    cursors_.behind[one.topic] = std::min(*one.behind_at, cursors_.rest);
    troubles_[one.topic] = {Cat("events wait for the topic ", options.FullName(one.topic)), false,
                            true};
  }
  Publish();
}

void TopicGates::Close(const std::string& topic, const std::string& reason) {
  Trouble& trouble = troubles_[topic];
  trouble = {reason, true, trouble.told && trouble.reason == reason};
  if (cursors_.behind.contains(topic)) Tell(topic, trouble);
  Publish();
}

void TopicGates::OpenOnTrial(const std::string& topic) {
  const auto found = troubles_.find(topic);
  if (found == troubles_.end()) return;
  found->second.closed = false;
  if (!cursors_.behind.contains(topic)) troubles_.erase(found);
  Publish();
}

bool TopicGates::IsClosed(std::string_view topic) const {
  const auto found = troubles_.find(topic);
  return found != troubles_.end() && found->second.closed;
}

bool TopicGates::IsOnTrial(std::string_view topic) const {
  return troubles_.contains(topic) && !IsClosed(topic);
}

void TopicGates::PassTrial(std::string_view topic) {
  const auto found = troubles_.find(topic);
  if (found == troubles_.end()) return;
  log::Info("Kafka: the topic ", options_.FullName(topic), " takes events again");
  troubles_.erase(found);
  Publish();
}

bool TopicGates::AnyClosed() const {
  return std::any_of(troubles_.begin(), troubles_.end(),
                     [](const auto& one) { return one.second.closed; });
}

std::vector<std::string> TopicGates::ClosedTopics() const {
  std::vector<std::string> topics;
  for (const auto& [topic, trouble] : troubles_) {
    if (trouble.closed) topics.push_back(topic);
  }
  return topics;
}

bool TopicGates::Admit(const Record& record) {
  if (record.origin == Origin::kNote || record.position <= cursors_.Of(record.topic)) return false;
  const auto found = troubles_.find(record.topic);
  if (found == troubles_.end() || !found->second.closed) return true;
  Tell(found->first, found->second);
  // Nobody will create a topic that the overlay has dropped, so nothing waits for it.
  if (options_.Find(record.topic) != nullptr &&
      cursors_.behind.try_emplace(found->first, record.position - 1).second) {
    Publish();
  }
  return false;
}

void TopicGates::Tell(const std::string& topic, Trouble& trouble) {
  if (std::exchange(trouble.told, true)) return;
  log::Warning("Kafka: ", trouble.reason,
               options_.Find(topic) == nullptr
                   ? "; the overlay no longer has this topic, so its events are skipped"
                   : "; its events wait in the journal, and the other topics go on");
}

Position TopicGates::StartAfter(Position oldest) {
  Position start = cursors_.rest;
  for (auto& [topic, at] : cursors_.behind) {
    if (IsClosed(topic)) continue;
    if (at < oldest) {
      log::Warning("Kafka: retention dropped events that waited for the topic ",
                   options_.FullName(topic),
                   "; it gets the latest of each key again, but no erasure");
      at = oldest;
      Doubt(topic, /*stale=*/true);
    }
    start = std::min(start, at);
  }
  return start;
}

TopicCursors TopicGates::AdvancedTo(Position position) const {
  TopicCursors advanced = cursors_;
  advanced.Advance(position, [this](std::string_view topic) { return IsClosed(topic); });
  return advanced;
}

void TopicGates::Advance(Position position) {
  if (troubles_.empty() && cursors_.behind.empty()) {
    cursors_.rest = std::max(cursors_.rest, position);
    return feed_.Confirm(cursors_.rest);
  }
  cursors_ = AdvancedTo(position);
  // Nothing was left to try it with.
  std::erase_if(troubles_, [this](const auto& one) {
    return !one.second.closed && !cursors_.behind.contains(one.first);
  });
  Publish();
}

void TopicGates::Merge(const TopicCursors& other) {
  cursors_.Merge(other);
  Publish();
}

void TopicGates::Edit(const std::string& topic, absl::FunctionRef<void(Remembered&)> edit) {
  edit(compacted_.at(topic));
  Publish();
}

void TopicGates::Doubt(const std::string& topic, bool stale, Position given) {
  if (!compacted_.contains(topic)) return;
  has_unstored_doubt_ = true;
  Edit(topic, [&](Remembered& one) {
    one.lacking = std::max({one.lacking, cursors_.Of(topic), given});
    one.stale = one.stale || (stale && !one.unused);
    ++one.doubts;
  });
}

void TopicGates::OnStored(std::string_view memo) {
  const std::vector<Remembered> stored = ReadMemo(memo);
  has_unstored_doubt_ = std::ranges::any_of(compacted_, [&stored](const auto& one) {
    return std::ranges::none_of(stored, [&one](const Remembered& other) {
      return other.topic == one.first && !other.behind_at && other.doubts == one.second.doubts;
    });
  });
}

void TopicGates::WarnOfStale(const std::string& topic, const std::string& text) {
  if (std::exchange(stale_warnings_[topic], text) != text) log::Warning("Kafka: ", text);
  Publish();
}

// The cursor moves last, so that it is never stored without what it has passed over.
void TopicGates::Publish() {
  std::vector<Remembered> memo;
  std::optional<Position> owed;
  const auto holds_back = [this](const std::string& name) {
    const Topic* topic = options_.Find(name);
    const bool was_found = compacted_.contains(name) && compacted_.at(name).partitions > 0;
    return topic != nullptr && (topic->holds_back || was_found) && cursors_.behind.contains(name);
  };
  for (const auto& [topic, at] : cursors_.behind) {
    memo.push_back({.topic = topic, .behind_at = at});
    if (holds_back(topic)) owed = std::min(owed.value_or(at), at);
  }
  for (const auto& [name, topic] : compacted_) {
    memo.push_back(topic);
    if (!topic.stale) stale_warnings_.erase(name);
  }
  feed_.Remember(tagged::Encode(memo));
  feed_.Owe(owed);
  feed_.concerns().With([&](outputs::Concerns& all) {
    all.clear();
    for (const auto& [topic, text] : stale_warnings_) all[topic] = {text};
    for (const auto& [topic, trouble] : troubles_) {
      if (options_.Find(topic) != nullptr) all[topic] = {trouble.reason, holds_back(topic)};
    }
  });
  feed_.Confirm(cursors_.rest);
}

}  // namespace shardwire::kafka
