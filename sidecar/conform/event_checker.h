// `check --events`: could the sidecar have published this?
#pragma once

#include <map>
#include <string>

#include "conform/finding.h"
#include "event/json_parser.h"
#include "pipeline/catalog.h"

namespace shardwire::conform {

class EventChecker {
 public:
  explicit EventChecker(const pipeline::Catalog& catalog);

  absl::Status CheckFile(const std::string& path, Findings& findings);

 private:
  void CheckData(const Fields& event, Problems& problems) const;

  const pipeline::Catalog& catalog_;
  schema::Schema envelope_;
  std::map<std::string_view, schema::Schema> own_schemas_;
  JsonParser parser_;
};

}  // namespace shardwire::conform
