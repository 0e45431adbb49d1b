// `check --events`: could the sidecar have published this?
#pragma once

#include <map>
#include <string>

#include "catalog/catalog.h"
#include "conform/finding.h"
#include "json/parser.h"

namespace shardwire::conform {

class EventChecker {
 public:
  explicit EventChecker(const catalog::Catalog& catalog);

  absl::Status CheckFile(const std::string& path, Findings& findings);

 private:
  void CheckData(const Fields& event, Problems& problems) const;

  const catalog::Catalog& catalog_;
  schema::Schema envelope_;
  std::map<std::string_view, schema::Schema> own_schemas_;
  JsonParser parser_;
};

}  // namespace shardwire::conform
