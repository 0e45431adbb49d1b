#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/instant.h"
#include "json/writer.h"

namespace shardwire::simulate {

// JSON objects with `kind` and `t`. Whoever sends them adds `seq`.
using Frames = std::vector<std::string>;

// No simulated name is ever taken again.
inline constexpr std::string_view kAccountsCreated = "2020-01-01T00:00:00.000Z";

struct Identity {
  std::string shard;
  std::string boot_id;
  std::string token;  // Empty: none.
};

std::string MakeFrame(std::string_view kind, Instant at,
                      absl::FunctionRef<void(JsonWriter&)> add_fields);
std::string Hello(const Identity& identity, Instant at);

struct Login {
  std::string_view acct;
  std::string_view ip;
  std::string_view via;
  bool accepted = false;
};
// An attempt and its result.
void AddLogin(const Login& login, Instant at, Frames& out);
bool IsLoginAttempt(std::string_view frame);

std::string Shutdown(Instant at);
std::string Numbered(std::string_view frame, std::int64_t seq);

}  // namespace shardwire::simulate
