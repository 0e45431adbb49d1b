#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace shardwire::config {

// `${env:NAME}` and `${file:PATH}` become what they name, less a file's last line end. Any other
// text stands for itself. No failure quotes the secret.
absl::StatusOr<std::string> ResolveSecret(const std::string& value);
bool IsSecretReference(const std::string& value);
// As ResolveSecret, less the space that pasting leaves around it.
absl::StatusOr<std::string> ResolveWord(const std::string& value);

}  // namespace shardwire::config
