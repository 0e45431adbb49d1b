#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "catalog/things_reader.h"
#include "config/overlay.h"
#include "config/settings.h"
#include "derive/derivation.h"
#include "schema/plan.h"
#include "schema/schema.h"

namespace shardwire::catalog {

// One kind, in one protocol.
struct Kind {
  std::string topic;
  std::string key;
  bool tombstone = false;
  int protocol = 0;
  schema::Schema schema;
  derive::Rule rule = nullptr;
  bool lenient = false;
  bool compacted = false;
  const Thing* thing = nullptr;
  std::optional<schema::Plan> plan;
};

// What loading has found that is no reason to refuse a file.
struct Remarks {
  std::map<std::string, Problems> warnings;  // By file.
  std::set<std::string> unchecked_formats;

  void Add(const std::string& path, const schema::Schema& schema);
  // Each is one line. The note is empty where there is nothing to say.
  std::vector<std::string> Warnings() const;
  std::string Note() const;
  void Log() const;
};

// An overlay with its schemas compiled and its kinds joined to their rules.
class Catalog {
 public:
  // Of `overlay` and the rules' settings.
  static absl::StatusOr<Catalog> Load(const config::Settings& settings);

  const config::Overlay& overlay() const { return overlay_; }
  const std::shared_ptr<const Things>& things() const { return things_; }
  const Remarks& remarks() const { return remarks_; }
  // Null for an unknown kind or protocol.
  const Kind* Find(std::string_view name, std::int64_t protocol) const;

 private:
  absl::Status CheckPointer(const std::string& kind, const Pointer& pointer,
                            const Holds& holds) const;

  config::Overlay overlay_;
  std::shared_ptr<const Things> things_;
  Remarks remarks_;
  std::map<std::int64_t, absl::flat_hash_map<std::string, Kind>> kinds_;
};

// A failure names the file.
absl::StatusOr<schema::Schema> CompileFile(const config::SchemaFile& file);

}  // namespace shardwire::catalog
