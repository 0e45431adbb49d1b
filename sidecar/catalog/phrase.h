// The wording of alerts. `{name}` is a value, and `{name?yes|no}` or `{name=Value?yes|no}` a choice
// between two phrases. A value is put in once, so a player's braces stay text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace shardwire::catalog {

// What a reader may see of a value. A choice by `=` still goes by the value itself.
using Screen = absl::FunctionRef<std::string(std::string_view name, std::string value)>;
inline std::string Unscreened(std::string_view /*name*/, std::string value) { return value; }

// `value_of` gives an empty text for what is not known.
std::string Say(std::string_view phrase, absl::FunctionRef<std::string(std::string_view)> value_of,
                Screen screen);

absl::Status CheckPhrase(std::string_view phrase, const std::vector<std::string_view>& names);

}  // namespace shardwire::catalog
