// The rules that work facts out of one frame. They have no clock, no state and no I/O.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/problem.h"
#include "event/derived.h"
#include "json/fields.h"

namespace shardwire::derive {

struct Derivation {
  Derived derived;
  Problems warnings;
  std::optional<Instant> acct_created;  // For a frame that lacks it.
  std::vector<std::string> removed;     // Pointers to fields that must not be published.

  void Warn(std::string_view code, std::string pointer, std::string text);
  // For `check` alone. It names the first of `needed` that `holder`, at `pointer`, lacks.
  void NeedForDate(const Fields& holder, std::string_view pointer,
                   std::initializer_list<const char*> needed);
  void Remove(std::string_view code, std::string pointer, std::string text);
};

using Rule = void (*)(const Fields& frame, Derivation& out);

// Null for a kind that passes through.
Rule RuleFor(std::string_view kind);
struct FieldRead {
  std::string_view pointer;
  std::string_view sample;  // As JSON, for its type.
};
// What the sidecar reads in a kind, apart from what an overlay points at.
std::vector<FieldRead> FieldsReadIn(std::string_view kind);

void DeriveHouse(const Fields& frame, Derivation& out);
void DeriveVendor(const Fields& frame, Derivation& out);
void DeriveLoginAttempt(const Fields& frame, Derivation& out);
void DeriveLoginResult(const Fields& frame, Derivation& out);

// start + times * seconds. Past year 9999 it is kBeyondCalendar, which is never published.
inline constexpr Instant kBeyondCalendar = kLastInstant + std::chrono::hours(1);
Instant AddSeconds(Instant start, std::int64_t times, std::int64_t seconds);

// The shard rounds differently, so a second is no disagreement.
bool Disagree(Instant sent, Instant worked_out);

}  // namespace shardwire::derive
