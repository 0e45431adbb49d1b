#pragma once

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "config/overlay.h"
#include "rules/derivation.h"
#include "schema/schema.h"

namespace shardwire::pipeline {

struct Kind {
  config::KindSpec spec;
  schema::Schema schema;
  rules::Rule rule = nullptr;
};

// An overlay with its schemas compiled and its kinds joined to their rules.
class Catalog {
 public:
  // With an empty path, from the built-in overlay.
  static absl::StatusOr<Catalog> Load(const std::string& overlay_path);

  const config::Overlay& overlay() const { return overlay_; }
  int protocol() const { return overlay_.protocol; }
  // Null for an unknown kind.
  const Kind* Find(std::string_view name) const;

 private:
  config::Overlay overlay_;
  absl::flat_hash_map<std::string, Kind> kinds_;
};

}  // namespace shardwire::pipeline
