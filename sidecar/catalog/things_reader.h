#pragma once

#include "absl/functional/function_ref.h"
#include "catalog/things.h"
#include "config/overlay.h"

namespace shardwire::catalog {

// What a field must be able to hold.
struct Holds {
  std::string sample;  // As JSON, for its type. Empty: anything.
  bool exactly = false;
};
// Fails unless each schema of the kind describes that field, or a rename supplies it.
using CheckPointer =
    absl::FunctionRef<absl::Status(const std::string& kind, const Pointer&, const Holds&)>;

// A failure names the file and the line.
absl::StatusOr<Things> ReadThings(const config::Overlay& overlay,
                                  const std::vector<config::TomlEntry>& rule_settings,
                                  CheckPointer check);

}  // namespace shardwire::catalog
