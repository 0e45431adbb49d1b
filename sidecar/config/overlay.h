// overlay.toml: the protocol, each kind's schema, topic and key, and another emitter's spelling.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "event/json_edit.h"

namespace shardwire::config {

struct KindSpec {
  std::string schema_path;  // For messages.
  std::string schema;       // Its text.
  std::string topic;
  std::string key;
  bool tombstone = false;
};

struct TopicSpec {
  bool compacted = false;
};

// The key in `renamed_fields` that applies to every frame, before its kind is read.
inline constexpr const char* kEveryKind = "*";

struct Overlay {
  int protocol = 0;
  std::map<std::string, KindSpec> kinds;
  std::map<std::string, TopicSpec> topics;  // Every one that an event can go to.
  std::map<std::string, std::string, std::less<>> renamed_kinds;
  std::map<std::string, std::vector<FieldRename>, std::less<>> renamed_fields;
};

// With an empty path, the one that is built in.
absl::StatusOr<Overlay> LoadOverlay(const std::string& path);

}  // namespace shardwire::config
