#include "config/overlay.h"

#include <filesystem>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/built_in.h"
#include "base/status.h"
#include "config/setting_parsers.h"
#include "event/own_kinds.h"
#include "json/pointer.h"
#include "os/file.h"

namespace shardwire::config {
namespace {

constexpr const char* kBuiltInName = "overlay.toml";

absl::StatusOr<int> ParseProtocol(std::string_view text) { return ParseInteger(text, 1, 9999); }

absl::Status CheckKindName(const std::string& name) {
  if (!IsKindName(name)) return Invalid("\"", name, "\" is not 1 to 64 of A-Z a-z 0-9 . _ -");
  if (IsOwnKind(name)) return Invalid("\"", name, "\" is a kind that only the sidecar makes");
  return absl::OkStatus();
}

absl::Status CheckTopicName(const std::string& name) {
  if (IsKindName(name)) return absl::OkStatus();
  return Invalid("topic \"", name, "\" is not 1 to 64 of A-Z a-z 0-9 . _ -");
}

absl::StatusOr<FieldRename> ParseRename(std::string from, std::string to) {
  for (std::string* pointer : {&from, &to}) {
    if (!pointer->starts_with('/')) pointer->insert(0, "/");
    const std::string unescaped = absl::StrReplaceAll(*pointer, {{"~0", "_"}, {"~1", "_"}});
    if (unescaped.find('~') != std::string::npos || pointer->ends_with("/*")) {
      return Invalid("\"", *pointer, "\" is not a JSON pointer to a field");
    }
  }
  const auto arrays = [](const std::string& pointer) {
    return pointer.substr(0, pointer.rfind("/*/") + 1);
  };
  if (arrays(from) != arrays(to)) return Invalid("a field cannot move out of its array's item");
  return FieldRename{std::move(from), std::move(to)};
}

bool IsOfThings(const TomlEntry& entry) {
  return entry.path[0] == "things" || entry.path[0] == "say";
}

class OverlayReader {
 public:
  explicit OverlayReader(std::string path) : path_(std::move(path)) {}

  absl::StatusOr<Overlay> Read() {
    const std::string name = path_.empty() ? kBuiltInName : path_;
    SW_ASSIGN(const std::string text, ReadFile(name));
    SW_ASSIGN(const std::vector<TomlEntry> entries, ParseToml(text, name));
    for (const TomlEntry& entry : entries) SW_TRY(Within(entry.place, Apply(entry)));
    SW_TRY(Within(name, Complete()));
    return std::move(overlay_);
  }

 private:
  absl::StatusOr<std::string> ReadFile(const std::string& path) const {
    if (!path_.empty()) return ReadTextFile(path);
    if (const auto text = FindBuiltIn(path)) return std::string(*text);
    return Invalid(path, ": is not built in");
  }

  std::string PathOf(const std::string& folder, const std::string& file) const {
    return (std::filesystem::path(path_).parent_path() / folder / file).generic_string();
  }

  absl::Status Apply(const TomlEntry& entry) {
    const std::vector<std::string>& path = entry.path;
    const std::string& section = path.front();
    if (section == "kinds" && path.size() == 2 && entry.is_empty_table) {
      overlay_.kinds[path[1]];
      return CheckKindName(path[1]);
    }
    if (section == "protocols" && path.size() == 2)
      return Invalid("protocol ", path[1], " needs `schemas = \"FOLDER\"`");
    if (IsOfThings(entry)) {
      if (!path_.empty()) overlay_.own_things.push_back(entry);
      return absl::OkStatus();
    }
    if (entry.is_empty_table) return absl::OkStatus();
    if (path.back() == "schema" || path.back() == "schemas") SW_TRY(CheckPath(entry.value));
    if (path.size() == 1) return ApplyTopLevel(section, entry.value);
    if (section == "kinds" && path.size() == 3 && path[2] == "accounts" && !path_.empty())
      overlay_.kinds[path[1]].accounts_place = entry.place;
    if (section == "kinds" && path.size() == 3) return ApplyToKind(path[1], path[2], entry.value);
    if (section == "topics" && path.size() == 3) return ApplyToTopic(path[1], path[2], entry.value);
    if (section == "protocols" && path.size() == 3) {
      SW_ASSIGN(const int protocol, ParseProtocol(path[1]));
      if (path[2] != "schemas") return Unknown("key", path[2], {"schemas"});
      folders_[protocol] = entry.value;
      return absl::OkStatus();
    }
    if (section == "rename" && path.size() == 3 && path[1] == "kinds") {
      overlay_.renamed_kinds[path[2]] = entry.value;
      return CheckKindName(entry.value);
    }
    if (section == "rename" && path.size() == 4 && path[1] == "fields") {
      SW_ASSIGN(FieldRename rename, ParseRename(path[3], entry.value));
      overlay_.renamed_fields[path[2]].push_back(std::move(rename));
      return absl::OkStatus();
    }
    return Invalid("unknown key ", absl::StrJoin(path, "."),
                   "; the tables are kinds, topics, things, say, protocols, ",
                   "rename.kinds and rename.fields, and a name with a dot needs quotes");
  }

  absl::Status ApplyTopLevel(const std::string& key, const std::string& value) {
    if (key == "protocol") {
      SW_ASSIGN(overlay_.protocol, ParseProtocol(value));
    } else if (key == "schemas") {
      schema_folder_ = value;
    } else if (key == "inherit") {
      SW_ASSIGN(inherit_, ParseBool(value));
    } else {
      return Unknown("key", key, {"protocol", "schemas", "inherit"});
    }
    return absl::OkStatus();
  }

  absl::Status ApplyToKind(const std::string& name, const std::string& key,
                           const std::string& value) {
    SW_TRY(CheckKindName(name));
    KindSpec& kind = overlay_.kinds[name];
    if (key == "schema") {
      kind.schema_name = value;
    } else if (key == "protocols") {
      return List(kind.protocols,
                  [](int& protocol) { return Into(protocol, ParseProtocol); })(value);
    } else if (key == "topic") {
      SW_TRY(CheckTopicName(value));
      kind.topic = value;
    } else if (key == "key") {
      kind.key = value;
    } else if (key == "tombstone") {
      SW_ASSIGN(kind.tombstone, ParseBool(value));
    } else if (key == "lenient") {
      SW_ASSIGN(kind.lenient, ParseBool(value));
    } else if (key == "accounts") {
      kind.accounts.emplace();
      for (const absl::string_view text : absl::StrSplit(value, ',', absl::SkipEmpty())) {
        SW_ASSIGN(const Pointer pointer, Pointer::Parse(Std(text)));
        kind.accounts->push_back(pointer.Text());
      }
    } else {
      return Unknown("key", key,
                     {"schema", "topic", "key", "tombstone", "lenient", "protocols", "accounts"});
    }
    return absl::OkStatus();
  }

  absl::Status ApplyToTopic(const std::string& name, const std::string& key,
                            const std::string& value) {
    SW_TRY(CheckTopicName(name));
    if (key != "compacted") return Unknown("key", key, {"compacted"});
    SW_ASSIGN(overlay_.topics[name].compacted, ParseBool(value));
    return absl::OkStatus();
  }

  absl::Status Complete() {
    Overlay inherited;
    if (inherit_) {
      SW_ASSIGN(inherited, LoadOverlay(""));
    }
    if (overlay_.protocol == 0) overlay_.protocol = inherited.protocol;
    if (overlay_.protocol == 0) return Invalid("needs `protocol = N`, or `inherit = true`");
    for (const auto& [protocol, folder] : folders_) {
      if (std::error_code error; !std::filesystem::is_directory(PathOf(folder, "."), error))
        return absl::NotFoundError(
            Cat("protocol ", protocol, " has no folder ", PathOf(folder, "")));
    }
    const bool main_is_built_in =
        overlay_.protocol == inherited.protocol && !folders_.contains(overlay_.protocol);
    folders_.try_emplace(overlay_.protocol, schema_folder_);
    // A protocol's folder need hold only the inherited schemas that differ in it.
    std::map<int, std::vector<std::string>> fallen_back;
    for (auto& [name, kind] : inherited.kinds) {
      const SchemaFile built_in = kind.schemas.at(inherited.protocol);
      kind.schemas.clear();
      kind.protocols.clear();
      for (const auto& [protocol, folder] : folders_) {
        std::error_code error;
        if ((main_is_built_in && protocol == overlay_.protocol) ||
            !std::filesystem::exists(PathOf(folder, kind.schema_name), error)) {
          kind.schemas[protocol] = built_in;
          if (!main_is_built_in || protocol != overlay_.protocol)
            fallen_back[protocol].push_back(kind.schema_name);
        }
      }
    }
    overlay_.kinds.merge(inherited.kinds);
    overlay_.topics.merge(inherited.topics);
    for (const auto& [protocol, folder] : folders_) overlay_.protocols.insert(protocol);
    for (auto& [name, kind] : overlay_.kinds) SW_TRY(CompleteKind(name, kind));
    for (const auto& [protocol, names] : fallen_back)
      SW_TRY(CheckNoFileIsMisspelt(protocol, names));
    ListTopics();
    ListBuiltInThings();
    return CheckRenamedKindsExist();
  }

  absl::Status CheckNoFileIsMisspelt(int protocol, const std::vector<std::string>& missing) const {
    const auto is_used = [this](const std::string& file) {
      return IsOwnKind(std::filesystem::path(file).stem().string()) ||
             std::ranges::any_of(overlay_.kinds, [&](const auto& kind) {
               return kind.second.schema_name == file ||
                      std::ranges::any_of(kind.second.schemas, [&](const auto& schema) {
                        return absl::StrContains(schema.second.text, file);
                      });
             });
    };
    std::error_code error;
    for (const auto& entry :
         std::filesystem::directory_iterator(PathOf(folders_.at(protocol), "."), error)) {
      const std::string file = entry.path().filename().string();
      const std::string lower = LowerCase(file);
      const bool looks_like_one = (absl::StrContains(lower, ".js") && !lower.ends_with(".jsonl")) ||
                                  overlay_.kinds.contains(lower);
      if (!looks_like_one || is_used(file)) continue;
      return Invalid(PathOf(folders_.at(protocol), file),
                     " is the schema of no kind, so a built-in one would be used in its place; did "
                     "you mean \"",
                     Nearest(file, {missing.begin(), missing.end()}), "\"?");
    }
    return absl::OkStatus();
  }

  // A file with no things of its own has the built-in ones, as far as it has their kinds.
  void ListBuiltInThings() {
    const bool has_own = std::ranges::any_of(
        overlay_.own_things, [](const TomlEntry& one) { return one.path[0] == "things"; });
    std::set<std::string> kept;
    for (TomlEntry entry : BuiltInThings()) {
      if (entry.path.back() == "listed" && (inherit_ || !has_own) &&
          overlay_.kinds.contains(entry.value))
        kept.insert(entry.path[1]);
      if (entry.path[0] == "say" || kept.contains(entry.path[1]))
        overlay_.built_in_things.push_back(std::move(entry));
    }
  }

  absl::Status CompleteKind(const std::string& name, KindSpec& kind) const {
    // NotFound lets `compat` tell a kind with no schema from a file that it cannot read at all.
    if (kind.schema_name.empty())
      return absl::NotFoundError(Cat("kind \"", name, "\" has no schema"));
    if (kind.topic.empty()) return Invalid("kind \"", name, "\" has no topic");
    if (kind.protocols.empty())
      kind.protocols.assign(overlay_.protocols.begin(), overlay_.protocols.end());
    for (const int protocol : kind.protocols) {
      if (!folders_.contains(protocol))
        return Invalid("kind \"", name, "\" names protocol ", protocol, ", which is not listed");
      if (kind.schemas.contains(protocol)) continue;
      const std::string path = PathOf(folders_.at(protocol), kind.schema_name);
      auto text = ReadFile(path);
      if (!text.ok()) {
        return absl::NotFoundError(Cat("kind \"", name, "\" has no schema in protocol ", protocol,
                                       ": ", text.status().message()));
      }
      kind.schemas[protocol] = {path, *std::move(text)};
    }
    return absl::OkStatus();
  }

  void ListTopics() {
    for (const auto& [name, kind] : overlay_.kinds) overlay_.topics[kind.topic];
    overlay_.topics.try_emplace(std::string(kNoticesTopic), TopicSpec{.compacted = true});
    for (const OwnKind& kind : kOwnKinds) {
      if (!kind.topic.empty()) overlay_.topics[std::string(kind.topic)];
    }
    overlay_.topics[std::string(kUnknownKindTopic)];
  }

  // A misspelt rename would otherwise do nothing, in silence.
  absl::Status CheckRenamedKindsExist() const {
    std::vector<std::string_view> known;
    for (const auto& [name, kind] : overlay_.kinds) known.push_back(name);
    for (const auto& [from, to] : overlay_.renamed_kinds) {
      if (!overlay_.kinds.contains(to)) return Unknown("kind in rename.kinds", to, known);
    }
    for (const auto& [name, renames] : overlay_.renamed_fields) {
      if (name != kEveryKind && !overlay_.kinds.contains(name)) {
        return Unknown("kind in rename.fields", name, known);
      }
    }
    return absl::OkStatus();
  }

  std::string path_;
  std::string schema_folder_;
  std::map<int, std::string> folders_;
  bool inherit_ = false;
  Overlay overlay_;
};

}  // namespace

const std::vector<TomlEntry>& BuiltInThings() {
  static const std::vector<TomlEntry> kThings = [] {
    std::vector<TomlEntry> entries =
        ParseToml(FindBuiltIn(kBuiltInName).value(), Cat("the built-in ", kBuiltInName)).value();
    std::erase_if(entries, std::not_fn(IsOfThings));
    return entries;
  }();
  return kThings;
}

absl::StatusOr<Overlay> LoadOverlay(const std::string& path) { return OverlayReader(path).Read(); }

}  // namespace shardwire::config
