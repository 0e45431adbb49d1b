// overlay.toml: the protocol, each kind's schema, topic and key, the things to watch, and another
// emitter's spelling.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "config/toml_file.h"
#include "json/edit.h"

namespace shardwire::config {

struct SchemaFile {
  std::string path;
  std::string text;
};

struct KindSpec {
  std::string schema_name;            // Within each protocol's folder.
  std::vector<int> protocols;         // Empty: all of them.
  std::map<int, SchemaFile> schemas;  // By protocol.
  std::string topic;
  std::string key;
  bool tombstone = false;
  bool lenient = false;  // A frame that breaks its schema passes as an unknown kind.
  std::optional<std::vector<std::string>> accounts;  // Pointers.
  std::string accounts_place;                        // Empty for the built-in ones.
};

struct TopicSpec {
  bool compacted = false;
};

// The key in `renamed_fields` that applies to every frame, before its kind is read.
inline constexpr const char* kEveryKind = "*";

struct Overlay {
  int protocol = 0;         // What a plain link is taken to speak.
  std::set<int> protocols;  // What a hello may name.
  std::map<std::string, KindSpec> kinds;
  std::map<std::string, TopicSpec> topics;  // Every one that an event can go to.
  std::map<std::string, std::string, std::less<>> renamed_kinds;
  std::map<std::string, std::vector<FieldRename>, std::less<>> renamed_fields;
  // The tables `things` and `say`, which the catalog reads: those of the built-in overlay that
  // apply, and then the file's own.
  std::vector<TomlEntry> built_in_things;
  std::vector<TomlEntry> own_things;
};

const std::vector<TomlEntry>& BuiltInThings();

// With an empty path, the one that is built in. absl::NotFoundError: a kind has no schema.
absl::StatusOr<Overlay> LoadOverlay(const std::string& path);

}  // namespace shardwire::config
