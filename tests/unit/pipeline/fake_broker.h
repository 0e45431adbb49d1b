// A broker and its producer, in memory. It has no transactions.

#pragma once

#include <cstdlib>
#include <map>
#include <set>
#include <string>

#include "outputs/kafka/producer.h"
#include "simulate/dice.h"

namespace shardwire::pipeline {

struct FakeBroker {
  struct Message {
    std::string topic;
    std::string key;
    std::string event;
    bool tombstone = false;
    int partition = 0;
  };
  struct Topic {
    int partitions = 3;
    std::vector<Message> messages;

    kafka::Ends ends() const {
      kafka::Ends all(partitions);
      for (const Message& message : messages) ++all.at(message.partition);
      return all;
    }
  };

  bool down = false;
  bool loses_confirmations = false;
  bool fails_next_poll = false;
  std::set<std::string, std::less<>> missing;  // Topics that it neither has nor will create,
  std::set<std::string, std::less<>> denied;   // and those that it lists, but takes nothing for.

  std::map<Position, std::string> events;
  Position whole_through = 0;  // It has every event up to here.
  std::int64_t repeats = 0;
  std::int64_t changed_repeats = 0;
  std::set<std::string> texts;
  std::map<std::string, Topic> topics;

  void Take(Position position, const Message& message) {
    const auto [entry, is_new] = events.try_emplace(position, message.event);
    if (!is_new) ++repeats;
    if (entry->second != message.event) ++changed_repeats;
    while (events.contains(whole_through + 1)) ++whole_through;
    texts.insert(message.event);
    topics[message.topic].messages.push_back(message);
  }

  // What a new consumer ends with, by key. It reads one whole partition after another.
  std::map<std::string, std::string> Consume(const std::string& name, simulate::Dice& dice) {
    const Topic& topic = topics[name];
    std::multimap<std::uint64_t, int> order;
    for (int partition = 0; partition < topic.partitions; ++partition)
      order.emplace(dice.Roll(), partition);
    std::map<std::string, std::string> latest;
    for (const auto& [roll, partition] : order) {
      for (const Message& message : topic.messages) {
        if (message.partition != partition) continue;
        latest[message.key] = message.event;
        if (message.tombstone) latest.erase(message.key);
      }
    }
    return latest;
  }
};

class FakeSurvey : public kafka::Survey {
 public:
  FakeSurvey(FakeBroker& broker, std::string topic) : broker_(broker), topic_(std::move(topic)) {}

  absl::StatusOr<bool> Step() override {
    const std::vector<FakeBroker::Message>& all = broker_.topics[topic_].messages;
    for (const std::size_t end = next_ + 100; next_ < std::min(end, all.size()); ++next_)
      Take(all[next_].key, all[next_].partition,
           all[next_].tombstone ? std::nullopt : std::optional<std::string_view>(all[next_].event));
    return next_ >= all.size();
  }

 private:
  FakeBroker& broker_;
  std::string topic_;
  std::size_t next_ = 0;
};

class FakeProducer : public kafka::Producer {
 public:
  FakeProducer(FakeBroker& broker, const kafka::Options& options, simulate::Dice& dice)
      : broker_(broker), options_(options), dice_(dice) {}

  absl::Status CheckBrokers() override {
    return broker_.down ? absl::UnavailableError("no broker answers") : absl::OkStatus();
  }
  absl::StatusOr<kafka::TopicList> ListTopics() override {
    kafka::TopicList list;
    for (const kafka::Topic& topic : options_.topics) {
      if (!broker_.missing.contains(topic.name))
        list[topic.name] = {broker_.topics[topic.name].partitions};
    }
    return list;
  }
  absl::StatusOr<kafka::Creations> CreateTopics(const std::vector<kafka::Topic>& topics) override {
    kafka::Creations creations;
    for (const kafka::Topic& topic : topics) creations[topic.name] = absl::UnavailableError("no");
    return creations;
  }
  absl::StatusOr<kafka::Ends> AskEnds(const std::string& topic, int /*partitions*/) override {
    return broker_.topics[topic].ends();
  }
  absl::StatusOr<std::unique_ptr<kafka::Survey>> Read(const std::string& topic,
                                                      const kafka::Ends& /*from*/,
                                                      kafka::Survey::Extent /*extent*/) override {
    return std::make_unique<FakeSurvey>(broker_, topic);
  }
  std::map<std::string, kafka::Ends> TakeEnds() override { return std::exchange(ends_, {}); }
  void StartAfter(Position position) override { sent_ = position; }
  kafka::Transactions& transactions() override { std::abort(); }

  bool Send(const Record& record, std::optional<int> partition) override {
    if (failed_ || unconfirmed_.size() >= kWindow) return false;
    sent_ = record.position;
    in_flight_[sent_] = {Cat(record.topic), Cat(record.key), Cat(record.event), record.tombstone,
                         partition.value_or(kafka::PartitionOf(
                             options_, record.key, broker_.topics[Cat(record.topic)].partitions))};
    unconfirmed_[sent_] = record.topic;
    return true;
  }
  std::optional<std::string> TakeOwnRefusal() override { return std::nullopt; }
  void Skip() override { ++sent_; }

  // Some records arrive before earlier ones of other keys, as they do on different partitions.
  absl::Status Poll() override {
    failed_ = failed_ || std::exchange(broker_.fails_next_poll, false);
    std::set<std::string> delayed;
    for (auto at = in_flight_.begin(); at != in_flight_.end() && !broker_.down && !failed_;) {
      const auto& [position, message] = *at;
      if (broker_.missing.contains(message.topic) || broker_.denied.contains(message.topic)) {
        failed_ = true;
        blamed_ = message.topic;
      } else if (delayed.contains(message.key) || dice_.OneIn(8)) {
        delayed.insert(message.key);
        ++at;
      } else {
        broker_.Take(position, message);
        if (broker_.loses_confirmations || unsure_.contains(message.key)) {
          unsure_.insert(message.key);
        } else {
          unconfirmed_.erase(position);
          confirmed_.push_back(position);
          if (options_.Find(message.topic)->compacted)
            ends_[message.topic] = broker_.topics[message.topic].ends();
        }
        at = in_flight_.erase(at);
      }
    }
    return failed_ ? absl::InternalError("the producer has failed") : absl::OkStatus();
  }

  const std::vector<Refused>& refused() const override { return refused_; }
  std::string blamed() const override { return blamed_; }
  std::string awaited() const override {
    return unconfirmed_.empty() ? "" : unconfirmed_.begin()->second;
  }
  std::vector<Position> ConfirmedAhead() const override {
    std::vector<Position> ahead = confirmed_;
    std::erase_if(
        ahead, [this](Position position) { return position <= confirmed() || position > sent_; });
    return ahead;
  }
  Position sent() const override { return sent_; }
  Position confirmed() const override {
    return unconfirmed_.empty() ? sent_ : unconfirmed_.begin()->first - 1;
  }
  bool lost_connection() const override { return broker_.down; }

 private:
  static constexpr std::size_t kWindow = 64;

  FakeBroker& broker_;
  const kafka::Options& options_;
  simulate::Dice& dice_;
  std::map<Position, FakeBroker::Message> in_flight_;
  std::map<Position, std::string> unconfirmed_;
  std::vector<Position> confirmed_;
  std::set<std::string> unsure_;  // A partition confirms in order.
  std::map<std::string, kafka::Ends> ends_;
  std::vector<Refused> refused_;
  std::string blamed_;
  Position sent_ = 0;
  bool failed_ = false;
};

}  // namespace shardwire::pipeline
