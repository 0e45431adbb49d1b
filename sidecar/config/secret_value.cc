#include "config/secret_value.h"

#include <cstdlib>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "os/file.h"

namespace shardwire::config {

bool IsSecretReference(const std::string& value) {
  return (value.starts_with("${env:") || value.starts_with("${file:")) && value.ends_with('}');
}

absl::StatusOr<std::string> ResolveSecret(const std::string& value) {
  if (!IsSecretReference(value)) return value;
  const std::size_t start = value.find(':') + 1;
  const std::string name = value.substr(start, value.size() - start - 1);
  if (value.starts_with("${env:")) {
    const char* found = std::getenv(name.c_str());
    if (found == nullptr) return Invalid("the environment has no ", name);
    return found;
  }
  SW_ASSIGN(std::string text, ReadTextFile(name));
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text;
}

absl::StatusOr<std::string> ResolveWord(const std::string& value) {
  SW_ASSIGN(const std::string text, ResolveSecret(value));
  return std::string(absl::StripAsciiWhitespace(text));
}

}  // namespace shardwire::config
