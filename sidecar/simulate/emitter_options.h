#pragma once

#include <map>
#include <string>

#include "json/fields.h"
#include "simulate/frames.h"

namespace shardwire::simulate {

// The options of the simulated shard's emitter. It obeys the switches, and only keeps the numbers.
class EmitterOptions {
 public:
  // Returns whether a switch for a thing changed, which calls for a sweep.
  bool Apply(const Fields& wanted);
  void Write(JsonWriter& json) const;
  // Takes out what is switched off.
  void Filter(Frames& frames) const;

 private:
  bool IsOn(const std::string& name) const { return values_.at(name) == "true"; }

  std::map<std::string, std::string> values_ = {
      {"logins.enabled", "true"},  {"logins.address", "true"}, {"houses.enabled", "true"},
      {"vendors.enabled", "true"}, {"vendors.items", "true"},  {"vendors.details", "true"},
      {"houses.sweepSec", "60"},   {"vendors.sweepSec", "60"}, {"sweep.sliceMs", "1"},
      {"heartbeatSec", "5"},       {"boats.enabled", "true"}};
};

}  // namespace shardwire::simulate
