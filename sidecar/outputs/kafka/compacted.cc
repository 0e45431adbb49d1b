#include "outputs/kafka/compacted.h"

#include "base/log.h"
#include "base/status.h"
#include "event/note.h"
#include "outputs/kafka/delivery.h"

namespace shardwire::kafka {
namespace {

constexpr std::chrono::seconds kReadAgainAfter(30);

// Some may have been confirmed ahead of the cursor.
Position LastGiven(const Producer& producer) {
  const std::vector<Position> ahead = producer.ConfirmedAhead();
  return ahead.empty() ? 0 : std::ranges::max(ahead);
}

}  // namespace

CompactedTopics::CompactedTopics(const Options& options, outputs::Feed& feed, TopicGates& gates)
    : options_(options),
      feed_(feed),
      gates_(gates),
      first_end_(feed.end()),
      last_loss_(feed.cursor()) {
  for (const auto& [name, topic] : gates_.compacted()) {
    const bool moved = !topic.prefix.empty() && topic.prefix != options_.topic_prefix;
    const bool missed = topic.was_off && topic.partitions > 0 && feed_.has_missed();
    gates_.Edit(name, [&](Remembered& one) {
      one.was_off = false;
      if (moved) one = {.topic = one.topic, .doubts = one.doubts};
      one.prefix = options_.topic_prefix;
    });
    if (moved || missed) gates_.Doubt(name, /*stale=*/true);
  }
}

absl::Status CompactedTopics::Review(const TopicList& listed, Producer& producer) {
  NoteEnds(producer);
  for (const auto& [name, topic] : gates_.compacted()) {
    const auto found = listed.find(name);
    if (found == listed.end()) counts_.erase(name);
    if (found == listed.end() || found->second.partitions == 0 ||
        found->second.leaderless_partitions > 0)
      continue;
    const int count = found->second.partitions;
    const absl::StatusOr<Ends> ends = producer.AskEnds(name, count);
    if (!ends.ok() && topic.partitions > 0) continue;
    SW_TRY(Within(Cat("the topic ", options_.FullName(name)), ends.status()));
    const bool is_first_sight = !counts_.contains(name);
    const bool has_changed = is_first_sight || counts_.at(name) != count;
    Ends known = topic.ends;
    known.resize(count);
    if (*ends == Ends(count)) {
      OnEmpty(name, count, producer);
    } else {
      if (topic.unused || (has_changed && topic.partitions != count)) Adopt(name, count, producer);
      if (!std::ranges::equal(known, *ends, std::less_equal())) {
        gates_.Doubt(name, /*stale=*/false, LastGiven(producer));  // It has been made again.
      } else if (is_first_sight && known != *ends && IsAhead(name, known, producer)) {
        gates_.Doubt(name, /*stale=*/true);
      }
    }
    gates_.Edit(name, [&ends](Remembered& one) { one.ends = *ends; });
    counts_[name] = count;
    if (has_changed && topic.partitions < count) {
      log::Info("Kafka: the topic ", options_.FullName(name), " has ", count,
                " partitions, and its keys stay in the first ", topic.partitions,
                "; `shardwire doctor` says how to use all");
    }
  }
  return absl::OkStatus();
}

void CompactedTopics::OnCreated(const std::string& topic, const Producer& producer) {
  if (gates_.compacted().contains(topic))
    OnEmpty(topic, counts_[topic] = options_.partitions, producer);
}

void CompactedTopics::OnEmpty(const std::string& topic, int count, const Producer& producer) {
  const bool idle = producer.sent() == producer.confirmed();
  const Remembered before = gates_.compacted().at(topic);
  gates_.Edit(topic, [&](Remembered& one) {
    // What is on its way has been placed already.
    one.unused = one.unused || idle || one.partitions == 0;
    if (one.unused || one.partitions > count) one.partitions = count;
    one.stale = false;
    one.ends.clear();
  });
  if (!before.unused && (before.partitions > 0 || feed_.cursor() > 0))
    gates_.Doubt(topic, /*stale=*/false, LastGiven(producer));
}

// Its keys tell what an old backup, or a new data folder, does not.
void CompactedTopics::Adopt(const std::string& topic, int count, Producer& producer) {
  const auto before = static_cast<int>(gates_.compacted().at(topic).partitions);
  const bool fits = before > 0 && before <= count;
  int in_use = fits ? before : count;
  if (const auto sample = producer.Read(topic, Ends(count), Survey::Extent::kSample);
      sample.ok() && (*sample)->Finish().ok() &&
      (*sample)->PartitionsInUse(options_, in_use) != in_use)
    in_use = (*sample)->PartitionsInUse(options_, count).value_or(in_use);
  if (!fits && feed_.cursor() > 0) gates_.Doubt(topic, /*stale=*/false);
  gates_.Edit(topic, [in_use](Remembered& one) {
    one.partitions = in_use;
    one.unused = false;
  });
}

// So it is where an older copy of the data folder has been put back by hand.
bool CompactedTopics::IsAhead(const std::string& topic, const Ends& known, Producer& producer) {
  const auto unknown = producer.Read(topic, known, Survey::Extent::kSample);
  return unknown.ok() && (*unknown)->Finish().ok() && (*unknown)->IsAheadOf(options_, first_end_);
}

void CompactedTopics::NoteEnds(Producer& producer) {
  for (const auto& reported : producer.TakeEnds()) {
    gates_.Edit(reported.first, [&ends = reported.second](Remembered& one) {
      one.ends.resize(std::max(one.ends.size(), ends.size()));
      for (std::size_t i = 0; i < ends.size(); ++i) one.ends[i] = std::max(one.ends[i], ends[i]);
    });
  }
}

bool CompactedTopics::Passes(const Record& record) {
  if (record.origin == Origin::kNote && record.position > last_loss_ &&
      record.type() == kLossNote) {
    last_loss_ = record.position;
    for (const auto& [name, topic] : gates_.compacted())
      gates_.Doubt(name, /*stale=*/true, record.position);
  }
  return !gates_.has_unstored_doubt();
}

std::optional<int> CompactedTopics::PartitionFor(const Record& record) {
  const auto found = gates_.compacted().find(record.topic);
  if (found == gates_.compacted().end() || found->second.partitions == 0) return std::nullopt;
  if (found->second.unused) gates_.Edit(found->first, [](Remembered& one) { one.unused = false; });
  return PartitionOf(options_, record.key, static_cast<int>(found->second.partitions));
}

absl::Status CompactedTopics::Step(Producer& producer, Millis uptime) {
  if (gates_.has_unstored_doubt()) {
    SW_ASSIGN(store::OutputCursors stored, feed_.reader().Cursors());
    gates_.OnStored(stored[kOutputName].memo);
  }
  if (gates_.has_unstored_doubt() || feed_.has_errand()) return absl::OkStatus();
  if (!survey_) OnErrandDone();

  outputs::Errand errand;
  for (const auto& [name, topic] : gates_.compacted()) {
    if (survey_ || topic.lacking == 0 || !counts_.contains(name)) continue;
    errand.copy_through[name] = topic.lacking;
    on_errand_[name] = topic.doubts;
  }
  if (copying_ = !errand.copy_through.empty(); copying_) {
    feed_.Ask(std::move(errand));
    return absl::OkStatus();
  }
  for (const auto& entry : gates_.compacted()) {
    const std::string& name = entry.first;
    const bool is_due =
        entry.second.stale && counts_.contains(name) && uptime >= read_again_at_[name];
    if (survey_ ? !on_errand_.contains(name) : !is_due) continue;
    const absl::Status read = ReadStale(entry.second, producer);
    if (read.ok()) break;
    survey_.reset();
    on_errand_.clear();
    read_again_at_[name] = uptime + kReadAgainAfter;
    gates_.WarnOfStale(
        name, Cat("records that are out of date may stay, since the sidecar ", read.message()));
  }
  return absl::OkStatus();
}

absl::Status CompactedTopics::ReadStale(const Remembered& topic, Producer& producer) {
  if (!survey_) {
    SW_ASSIGN(survey_,
              producer.Read(topic.topic, Ends(counts_.at(topic.topic)), Survey::Extent::kWhole));
    on_errand_[topic.topic] = topic.doubts;
  }
  SW_ASSIGN(const bool ended, survey_->Step());
  feed_.wakeup().Notify();
  if (!ended) return absl::OkStatus();
  outputs::Errand errand;
  std::exchange(survey_, nullptr)->AddLiveKeys(options_, topic.topic, errand);
  feed_.Ask(std::move(errand));
  return absl::OkStatus();
}

void CompactedTopics::OnErrandDone() {
  for (const auto& done : std::exchange(on_errand_, {})) {
    gates_.Edit(done.first, [&](Remembered& one) {
      if (one.doubts != done.second) return;
      if (copying_) {
        one.lacking = 0;
      } else {
        one.stale = false;
      }
    });
  }
}

}  // namespace shardwire::kafka
