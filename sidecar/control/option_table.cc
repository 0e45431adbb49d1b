#include "control/option_table.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "base/status.h"

namespace shardwire::control {
namespace {

absl::StatusOr<std::string> ParseValue(const Option& option, const std::string& typed) {
  if (option.type == Option::Type::kSwitch) {
    const std::string word = LowerCase(typed);
    if (word == "true" || word == "on") return "true";
    if (word == "false" || word == "off") return "false";
    return Invalid(option.name, " is true or false, not \"", typed, "\"");
  }
  std::int64_t number = 0;
  if (absl::SimpleAtoi(typed, &number) && number >= option.least && number <= option.most)
    return Cat(number);
  return Invalid(option.name, " is a whole number from ", option.least, " to ", option.most,
                 ", not \"", typed, "\"");
}

absl::Status UnknownOption(const std::string& name) {
  std::vector<std::string_view> known;
  known.reserve(kOptions.size());
  for (const Option& option : kOptions) known.push_back(option.name);
  return Invalid("unknown option \"", name, "\"; did you mean \"", Nearest(name, known), "\"?");
}

}  // namespace

const Option* FindOption(std::string_view name) {
  const auto* found = std::find_if(kOptions.begin(), kOptions.end(),
                                   [name](const Option& option) { return option.name == name; });
  return found == kOptions.end() ? nullptr : found;
}

const std::string* FindValue(const Values& values, std::string_view name) {
  const auto found = std::find_if(values.begin(), values.end(),
                                  [name](const auto& value) { return value.first == name; });
  return found == values.end() ? nullptr : &found->second;
}

void PutValue(Values& values, const std::string& name, const std::string& json) {
  for (auto& value : values) {
    if (value.first != name) continue;
    value.second = json;
    return;
  }
  values.emplace_back(name, json);
}

const std::pair<std::string, std::string>* DependentOf(const std::string& name,
                                                       const std::string& json) {
  using Setting = std::pair<std::string, std::string>;
  static const std::map<Setting, Setting> kDependents = {
      {{"logins.enabled", "false"}, {"logins.address", "false"}},
      {{"vendors.items", "true"}, {"vendors.enabled", "true"}},
  };
  const auto found = kDependents.find({name, json});
  return found == kDependents.end() ? nullptr : &found->second;
}

absl::StatusOr<Values> ParseChanges(const Values& typed) {
  if (typed.empty()) return Invalid("name at least one option");
  Values changes;
  for (const auto& [name, text] : typed) {
    const Option* option = FindOption(name);
    if (option == nullptr) return UnknownOption(name);
    SW_ASSIGN(const std::string json, ParseValue(*option, text));
    PutValue(changes, name, json);
  }
  for (const auto& [name, json] : changes) {
    const auto* dependent = DependentOf(name, json);
    const std::string* asked =
        dependent == nullptr ? nullptr : FindValue(changes, dependent->first);
    if (asked != nullptr && *asked != dependent->second) {
      return Invalid(name, "=", json, " needs ", dependent->first, "=", dependent->second);
    }
  }
  return changes;
}

}  // namespace shardwire::control
