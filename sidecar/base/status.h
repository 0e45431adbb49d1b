#pragma once

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/text.h"

namespace shardwire {

// Wrong usage or settings, which the command line reports with exit status 2.
template <typename... Pieces>
absl::Status Invalid(const Pieces&... pieces) {
  return absl::InvalidArgumentError(Cat(pieces...));
}

// Any other failure: exit status 1.
template <typename... Pieces>
absl::Status Failure(const Pieces&... pieces) {
  return absl::UnavailableError(Cat(pieces...));
}

// Damage, or another process in our place: trying again cannot help.
inline bool IsFatal(const absl::Status& status) {
  return absl::IsDataLoss(status) || absl::IsAborted(status);
}

// The same failure, as "<context>: <message>".
inline absl::Status Within(std::string_view context, const absl::Status& status) {
  return status.ok() ? status : absl::Status(status.code(), Cat(context, ": ", status.message()));
}

[[noreturn]] void InvariantBroken(const char* condition, const char* file, int line);

}  // namespace shardwire

// Stays on in a release build: going on past a broken invariant could publish or ack a lie.
#define SW_ASSERT(condition) \
  ((condition) ? void() : ::shardwire::InvariantBroken(#condition, __FILE__, __LINE__))

// SW_TRY(Save()) and SW_ASSIGN(auto text, Load()) return a failure to the caller, or else go on.
#define SW_TRY(expression) SW_TRY_AS(SW_JOIN(sw_status_, __COUNTER__), expression)
#define SW_ASSIGN(target, expression) \
  SW_ASSIGN_AS(SW_JOIN(sw_result_, __COUNTER__), target, expression)
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define SW_TRY_AS(status, expression)                                    \
  do {                                                                   \
    if (absl::Status status = (expression); !status.ok()) return status; \
  } while (false)
#define SW_ASSIGN_AS(result, target, expression) \
  auto result = (expression);                    \
  if (!result.ok()) return result.status();      \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define SW_JOIN(a, b) SW_JOIN_TOKENS(a, b)
#define SW_JOIN_TOKENS(a, b) a##b
