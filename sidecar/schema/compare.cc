#include "schema/compare.h"

#include <algorithm>

#include "base/status.h"
#include "schema/comparison.h"

namespace shardwire::schema {
namespace {

// Evidence costs far more than a finding, and nobody reads a thousand.
constexpr std::size_t kMaxSearches = 200;

Effects EffectsOf(const Pair::Link& link) {
  const Effects effects = link.pair->effects;
  return effects | (link.strict && (effects & kNewName) != 0 ? kRefuses : 0);
}

// Recursive schemas make cycles, so effects spread until nothing changes.
void Spread(std::deque<Pair>& pairs) {
  for (bool again = true; std::exchange(again, false);) {
    for (std::size_t i = pairs.size(); i-- > 0;) {
      Pair& pair = pairs[i];
      Effects effects = 0;
      for (const Finding& finding : pair.findings) effects |= finding.effects;
      for (const Pair::Guard& guard : pair.guards) {
        if ((guard.pair->effects & guard.triggers) != 0) effects |= guard.finding.effects;
      }
      for (const Pair::Choice& choice : pair.choices) {
        Effects shared = choice.effects;
        for (const Pair::Link& link : choice.links) shared &= EffectsOf(link);
        effects |= shared;
      }
      if ((effects & kRefuses) != 0) effects |= kNewName;
      again |= std::exchange(pair.effects, effects) != effects;
    }
  }
}

// Walks from the root along the likeliest links that explain its effects.
class Reporter {
 public:
  explicit Reporter(const Pair& root) : root_(root) {}

  std::vector<Change> Run() {
    visits_.push_back({{&root_}, kEveryEffect, nullptr});
    for (std::size_t i = 0; i < visits_.size();) Report(visits_[i++]);
    std::vector<Change> changes;
    for (auto& [key, change] : changes_) {
      if (change.reason == "undecided" &&
          (change.breaks != Breaks::kBoth || !(change.only_old + change.only_new).empty())) {
        change.reason = "rule-changed";
        change.message = "differs";
      }
      changes.push_back(std::move(change));
    }
    return changes;
  }

 private:
  struct Stop {
    Pair::Link link;
    Effects asked;
    const Stop* from;
  };

  void Report(const Stop& stop) {
    const Pair& pair = *stop.link.pair;
    for (const Finding& finding : pair.findings) Add(stop, finding);
    for (const Pair::Guard& guard : pair.guards) {
      if ((guard.pair->effects & guard.triggers) != 0) Add(stop, guard.finding);
    }
    for (const Pair::Choice& choice : pair.choices) {
      const Effects asked = choice.effects & stop.asked;
      const Effects breaking = asked & (stop.link.strict ? kEveryEffect : kEitherWay);
      const auto harmless =
          std::find_if(choice.links.begin(), choice.links.end(),
                       [&](const Pair::Link& link) { return (EffectsOf(link) & breaking) == 0; });
      Pair::Link link = harmless != choice.links.end() ? *harmless : choice.links.front();
      link.strict |= stop.link.strict;
      if ((link.pair->effects & asked) != 0 && seen_.emplace(link.pair, asked, link.strict).second)
        visits_.push_back({std::move(link), asked, &stop});
    }
  }

  void Add(const Stop& stop, const Finding& finding) {
    Effects effects = finding.effects & stop.asked;
    if (effects == 0) return;
    const bool name_in_use = stop.link.strict && effects == kNewName;
    if (name_in_use) effects = kRefuses;
    effects &= stop.link.pair->read_only ? kWidens : kEitherWay;
    // `required` is one place for many names.
    const std::string detail = finding.reason.starts_with("required") ? finding.message : "";
    Change& change = changes_[{finding.pointer, finding.reason, detail}];
    const std::string message =
        name_in_use ? "is a new rule for a name that frames may hold" : finding.message;
    if (change.reason.empty() || (effects & ~static_cast<Effects>(change.breaks)) != 0) {
      change = {finding.pointer,
                finding.reason,
                static_cast<Breaks>(static_cast<Effects>(change.breaks) | effects),
                message,
                change.only_old,
                change.only_new};
    }
    if ((effects & kRefuses) != 0 && change.only_old.empty())
      change.only_old = Evidence(stop, finding.probe, &Pair::before, &Pair::after);
    if ((effects & kWidens) != 0 && change.only_new.empty())
      change.only_new = Evidence(stop, finding.probe, &Pair::after, &Pair::before);
  }

  std::string Evidence(const Stop& stop, const Probe& probe, Shape Pair::*own, Shape Pair::*other) {
    if (++searches_ > kMaxSearches) return "";
    const Pair& pair = *stop.link.pair;
    for (std::string value : examples_.Telling((pair.*own).nodes, (pair.*other).nodes, probe)) {
      for (const Stop* at = &stop; at->from != nullptr; at = at->from) {
        const Pair& outer = *at->from->link.pair;
        value = examples_.Around(value, at->link.step, outer.*own, outer.*other);
      }
      if (examples_.Tells(value, (root_.*own).nodes, (root_.*other).nodes)) return value;
    }
    return "";
  }

  const Pair& root_;
  std::deque<Stop> visits_;
  std::set<std::tuple<const Pair*, Effects, bool>> seen_;
  std::map<std::tuple<std::string, std::string, std::string>, Change> changes_;
  Examples examples_;
  std::size_t searches_ = 0;
};

static_assert(static_cast<Effects>(Breaks::kEmitters) == kRefuses &&
              static_cast<Effects>(Breaks::kBoth) == kEitherWay);

}  // namespace

absl::StatusOr<std::vector<Change>> Compare(const Schema& before, const Schema& after) {
  Comparison comparison(before.compiled(), after.compiled());
  std::deque<Pair>& pairs = comparison.Build();
  if (comparison.walk.Exhausted()) return Invalid("the schemas have too many branches to compare");
  Spread(pairs);
  return Reporter(pairs.front()).Run();
}

}  // namespace shardwire::schema
