// `check` on files.
#pragma once

#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "config/settings.h"
#include "conform/finding.h"

namespace shardwire::conform {

// A folder stands for the .ndjson, .jsonl and .json files below it, in order.
absl::StatusOr<std::vector<std::string>> ExpandFolders(const std::vector<std::string>& paths);

// Each file is a link of its own.
absl::Status CheckFrames(const std::string& path, const catalog::Catalog& catalog,
                         const config::Settings& settings, Findings& findings);
absl::Status CheckValues(const std::string& path, const schema::Schema& schema, Findings& findings);

}  // namespace shardwire::conform
