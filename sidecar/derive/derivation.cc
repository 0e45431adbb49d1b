#include "derive/derivation.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/text.h"

namespace shardwire::derive {

Rule RuleFor(std::string_view kind) {
  static constexpr std::array<std::pair<std::string_view, Rule>, 4> kRules = {{
      {"house.decay", DeriveHouse},
      {"vendor.listing", DeriveVendor},
      {"account.login.attempt", DeriveLoginAttempt},
      {"account.login.result", DeriveLoginResult},
  }};
  for (const auto& [name, rule] : kRules) {
    if (name == kind) return rule;
  }
  return nullptr;
}

std::vector<std::string_view> FieldsReadIn(std::string_view kind) {
  static const std::map<std::string_view, std::vector<std::string_view>> kFields = {
      {"house.decay",
       {"/serial", "/decayType", "/demolitionHeld", "/lastRefreshed", "/condemnAt",
        "/schedule/dynamicDecay", "/schedule/nextStage", "/schedule/estimatedCollapse",
        "/schedule/decayPeriodSec"}},
      {"vendor.listing",
       {"/serial", "/fees/exempt", "/fees/funds", "/fees/chargePerPeriod", "/fees/nextPayAt",
        "/fees/payIntervalSec", "/fees/periodsRemaining", "/fees/dismissalAt", "/fees/rentalEndsAt",
        "/fees/rent/price", "/fees/rent/nextAt", "/fees/rent/intervalSec"}},
      {"house.removed", {"/serial", "/cause"}},
      {"vendor.removed", {"/serial", "/cause"}},
      {"boat.decay", {"/serial"}},
      {"boat.removed", {"/serial", "/cause"}},
      {"account.login.attempt", {"/acct", "/ip"}},
      {"account.login.result", {"/acct", "/ip", "/accepted", "/reason"}},
      {"account.removed", {"/acct"}},
      {"sweep.begin", {"/of"}},
      {"sweep.end", {"/of", "/count"}},
  };
  const auto found = kFields.find(kind);
  return found == kFields.end() ? std::vector<std::string_view>() : found->second;
}

void Derivation::NeedForDate(const Fields& holder, std::string_view pointer,
                             std::initializer_list<const char*> needed) {
  const auto* missing = std::ranges::find_if(needed, [&holder](std::string_view name) {
    const bool is_date = name.ends_with("At") || name == "nextStage" || name == "lastRefreshed";
    return is_date ? !holder.Time(name) : !holder.Has(name);
  });
  if (missing == needed.end()) return;
  warnings.push_back({Severity::kWarning, "no-warning-possible", Cat(pointer, "/", *missing),
                      "is missing, so no date can be worked out for a warning; send it, or send "
                      "the date"});
}

void Derivation::Warn(std::string_view code, std::string pointer, std::string text) {
  if (derived.warnings.empty() || derived.warnings.back() != code) derived.warnings.push_back(code);
  warnings.push_back({Severity::kWarning, code, std::move(pointer), std::move(text)});
}

void Derivation::Remove(std::string_view code, std::string pointer, std::string text) {
  removed.push_back(pointer);
  Warn(code, std::move(pointer), std::move(text));
}

Instant AddSeconds(Instant start, std::int64_t times, std::int64_t seconds) {
  const std::int64_t room = std::chrono::floor<std::chrono::seconds>(kLastInstant - start).count();
  if (times > 0 && seconds > room / times) return kBeyondCalendar;
  return start + std::chrono::seconds(times * seconds);
}

bool Disagree(Instant sent, Instant worked_out) {
  return std::chrono::abs(sent - worked_out) > std::chrono::seconds(1);
}

}  // namespace shardwire::derive
