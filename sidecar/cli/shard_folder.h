// A ServUO installation, and the emitter's files in it.
#pragma once

#include <map>
#include <string>

#include "absl/status/status.h"

namespace shardwire::cli {

// Each of these says on standard output what it has done.
// Without `force`, a server that the emitter does not fit is refused before anything is written.
absl::Status CheckServer(const std::string& folder, bool force);
// It changes these keys of Config/Shardwire.cfg, and no other line.
absl::Status InstallEmitter(const std::string& folder,
                            const std::map<std::string, std::string>& values = {});
absl::Status RemoveEmitter(const std::string& folder);

// The value in a file such as "Config/Server.cfg". Empty where the file or the key is missing.
std::string ConfigValue(const std::string& folder, const char* file, const std::string& key);

}  // namespace shardwire::cli
