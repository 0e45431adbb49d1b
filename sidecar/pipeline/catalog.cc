#include "pipeline/catalog.h"

#include "base/status.h"

namespace shardwire::pipeline {

absl::StatusOr<Catalog> Catalog::Load(const std::string& overlay_path) {
  Catalog catalog;
  SW_ASSIGN(catalog.overlay_, config::LoadOverlay(overlay_path));
  for (const auto& [name, spec] : catalog.overlay_.kinds) {
    auto schema = schema::Schema::Compile(spec.schema);
    if (!schema.ok()) return Invalid(spec.schema_path, ": ", schema.status().message());
    catalog.kinds_.emplace(name, Kind{spec, *std::move(schema), rules::RuleFor(name)});
  }
  return catalog;
}

const Kind* Catalog::Find(std::string_view name) const {
  const auto entry = kinds_.find(Absl(name));
  return entry == kinds_.end() ? nullptr : &entry->second;
}

}  // namespace shardwire::pipeline
