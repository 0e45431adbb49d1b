// The two kinds of rule: a countdown to a date, and stages. Each looks at a thing as it is, with
// the alert as it was last announced, and names the one next step. So asking again is always safe,
// and a restart needs no memory of what was about to happen.
#pragma once

#include "watch/alert.h"
#include "watch/holdings.h"

namespace shardwire::watch {

struct Step {
  enum class Action { kWait, kRaise, kUpdate, kClear };

  static Step Wait(Date until = {}) { return {.wake = until}; }
  static Step Raise(Symbol level) { return {Action::kRaise, level}; }
  static Step Update(Symbol level) { return {Action::kUpdate, level}; }
  static Step Clear(std::string_view cause) { return {.action = Action::kClear, .cause = cause}; }

  Action action = Action::kWait;
  Symbol level;
  std::string_view cause;
  Date wake;
};

struct Case {
  const catalog::Rule& rule;
  const Reading& reading;
  const Past* past;    // May be null,
  const Alert* alert;  // and so is this where none of the rule stands.
  Instant now;
};

Step NextStep(const Case& one);

}  // namespace shardwire::watch
