#include "derive/derivation.h"

#include <algorithm>
#include <array>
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

std::vector<FieldRead> FieldsReadIn(std::string_view kind) {
  const auto text = [](std::string_view pointer) { return FieldRead{pointer, R"("")"}; };
  const auto number = [](std::string_view pointer) { return FieldRead{pointer, "1"}; };
  const auto flag = [](std::string_view pointer) { return FieldRead{pointer, "true"}; };
  if (kind == "house.decay") {
    return {text("/serial"),
            text("/decayType"),
            flag("/demolitionHeld"),
            text("/lastRefreshed"),
            text("/condemnAt"),
            flag("/schedule/dynamicDecay"),
            text("/schedule/nextStage"),
            text("/schedule/estimatedCollapse"),
            number("/schedule/decayPeriodSec")};
  }
  if (kind == "vendor.listing") {
    return {text("/serial"),
            flag("/searchable"),
            flag("/fees/exempt"),
            number("/fees/funds"),
            number("/fees/chargePerPeriod"),
            text("/fees/nextPayAt"),
            number("/fees/payIntervalSec"),
            number("/fees/periodsRemaining"),
            text("/fees/dismissalAt"),
            text("/fees/rentalEndsAt"),
            number("/fees/rent/price"),
            text("/fees/rent/nextAt"),
            number("/fees/rent/intervalSec")};
  }
  if (kind == "house.removed" || kind == "vendor.removed" || kind == "boat.removed")
    return {text("/serial"), text("/cause")};
  if (kind == "boat.decay") return {text("/serial")};
  if (kind == "account.login.attempt") return {text("/acct"), text("/ip")};
  if (kind == "account.login.result")
    return {text("/acct"), text("/ip"), flag("/accepted"), text("/reason")};
  if (kind == "account.removed") return {text("/acct")};
  if (kind == "sweep.begin") return {text("/of")};
  if (kind == "sweep.end") return {text("/of"), number("/count")};
  return {};
}

void Derivation::NeedForDate(const Fields& holder, std::string_view pointer,
                             std::initializer_list<const char*> needed) {
  const auto* missing = std::ranges::find_if(needed, [&holder](std::string_view name) {
    const auto number = holder.Integer(name);
    return name.ends_with("Sec") ? number.value_or(0) <= 0
                                 : !number && !holder.Time(name) && !holder.Bool(name);
  });
  if (missing == needed.end()) return;
  warnings.push_back({Severity::kWarning, "no-warning-possible", Cat(pointer, "/", *missing),
                      "is missing or of no use, and the date of a warning is worked out from it; "
                      "send it, or send the date"});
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
