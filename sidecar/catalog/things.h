// What is watched, and when it warns. docs/things.md says what each member means.
//
// `Members` lists what the fold and the wording need. The journal records that much, so that a
// command on a stopped folder needs no overlay.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/compact.h"
#include "json/pointer.h"

namespace shardwire::catalog {

// The rules that are about no thing.
inline const Symbol kLoginFailures("login-failures");
inline const Symbol kLoginAfterFailures("login-after-failures");
inline const Symbol kLoginNewAddress("login-new-address");
inline const Symbol kShardDown("shard-down");

inline bool IsLoginRule(Symbol rule) {
  return rule == kLoginFailures || rule == kLoginAfterFailures || rule == kLoginNewAddress;
}

// A name with a pointer: a field that alerts carry, or a value that a field may have.
struct Named {
  std::string name;
  Pointer pointer;

  bool HoldsIn(const Fields& frame) const {
    return !pointer.empty() && pointer.TextIn(frame) == name;
  }
  static void Members(auto& self, auto& archive) { archive(1, self.name)(2, self.pointer); }
};

struct Rule {
  bool is_countdown() const { return stage.empty(); }
  // A stage that is not listed comes before all.
  std::ptrdiff_t RankOf(Symbol one) const {
    const auto found = std::ranges::find(stages, one);
    return found == stages.end() ? -1 : found - stages.begin();
  }
  std::ptrdiff_t end_rank() const { return end.empty() ? std::ssize(stages) : RankOf(end); }
  // The last stage at which a warning can still help.
  bool IsUrgent(Symbol level) const { return !is_countdown() && RankOf(level) == end_rank() - 1; }

  Symbol name;
  Pointer due;
  Pointer stage;
  std::vector<Symbol> stages;
  Symbol end;
  Named mark;  // `last_level_if` of a countdown, or `update_if` of stages.
  Pointer unless_owner;
  std::vector<Named> show;
  std::string say;
  Millis drift = std::chrono::hours(1);
  std::string unwarned;

  bool enabled = true;
  std::vector<Millis> leads;   // The levels of a countdown,
  std::vector<Symbol> levels;  // or of stages.
  Millis grace{};
  Millis repeat_after{};

  static void Members(auto& self, auto& archive) {
    archive(1, self.name)(2, self.due)(3, self.stage)(4, self.stages)(5, self.end)(6, self.mark);
    archive(7, self.unless_owner)(8, self.show)(9, self.say)(10, self.drift)(11, self.unwarned);
  }
};

struct Thing {
  Symbol name;
  std::string listed;
  std::string removed;
  std::string topic;
  std::string key;
  bool tombstone = true;
  int protocol = 0;  // Of the removals that the sidecar makes.
  Pointer owner;
  std::vector<Named> show;
  std::vector<std::string> causes;
  std::string label;
  std::string outcome;
  std::vector<Rule> rules;  // The state routes filter and count by the first.

  static void Members(auto& self, auto& archive) {
    archive(1, self.name)(2, self.listed)(3, self.removed)(4, self.topic)(5, self.key);
    archive(6, self.tombstone)(7, self.protocol)(8, self.owner)(9, self.show)(10, self.causes);
    archive(11, self.label)(12, self.outcome)(13, self.rules);
  }
};

struct Things {
  struct Saying {
    std::string name;
    std::string phrase;

    static void Members(auto& self, auto& archive) { archive(1, self.name)(2, self.phrase); }
  };
  struct RuleOf {
    const Thing* thing = nullptr;
    const Rule* rule = nullptr;
  };

  // Each gives null where there is none.
  const Thing* Find(auto chosen) const {
    const auto found = std::ranges::find_if(all, chosen);
    return found == all.end() ? nullptr : &*found;
  }
  const Thing* Named(std::string_view name) const {
    return Find([name](const Thing& one) { return one.name.view() == name; });
  }
  const Thing* OfKind(std::string_view kind) const {
    return Find([kind](const Thing& one) { return one.listed == kind || one.removed == kind; });
  }
  const Thing* OnTopic(std::string_view topic) const {
    return Find([topic](const Thing& one) { return one.topic == topic; });
  }
  RuleOf FindRule(Symbol name) const {
    for (const Thing& thing : all) {
      const auto found = std::ranges::find(thing.rules, name, &Rule::name);
      if (found != thing.rules.end()) return {&thing, &*found};
    }
    return {};
  }
  std::string_view PhraseOf(std::string_view name) const {
    const auto found = std::ranges::find(say, name, &Saying::name);
    return found == say.end() ? std::string_view() : found->phrase;
  }

  std::vector<Thing> all;
  std::vector<Saying> say;
  bool built_in = false;  // The overlay changes nothing of them.

  static void Members(auto& self, auto& archive) { archive(1, self.all)(2, self.say); }
};

}  // namespace shardwire::catalog
