#include "derive/derivation.h"

#include <array>
#include <utility>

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
