#include "conform/compat.h"

#include <algorithm>

#include "base/log.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "config/overlay.h"
#include "json/writer.h"
#include "os/file.h"

namespace shardwire::conform {
namespace {

using config::KindSpec;
using config::Overlay;
using schema::Breaks;
using Documents = std::map<std::pair<std::string, int>, schema::Schema>;  // By kind and protocol.

// Exit status 1 is kept for a verdict, so a file that cannot be used is always wrong usage.
absl::Status Unusable(const absl::Status& status) {
  return status.ok() ? status : Invalid(status.message());
}

absl::StatusOr<schema::Schema> LoadDocument(const config::SchemaFile& file) {
  auto document = catalog::CompileFile(file);
  SW_TRY(Unusable(document.status()));
  catalog::Remarks remarks;
  remarks.Add(file.path, *document);
  for (const std::string& warning : remarks.Warnings()) log::Warning(warning);
  return document;
}

absl::StatusOr<Documents> LoadDocuments(const Overlay& overlay) {
  Documents documents;
  for (const auto& [name, kind] : overlay.kinds) {
    for (const auto& [protocol, file] : kind.schemas) {
      SW_ASSIGN(schema::Schema document, LoadDocument(file));
      documents.emplace(std::pair(name, protocol), std::move(document));
    }
  }
  return documents;
}

std::string WasAndIs(std::string_view was, std::string_view now) {
  return Cat("was ", was.empty() ? "unset" : was, ", and is now ", now.empty() ? "unset" : now);
}
std::string_view Spell(bool flag) { return flag ? "true" : "false"; }

// Each field rename's target, by its kind and source.
std::map<std::pair<std::string, std::string>, std::string> FieldRenames(const Overlay& overlay) {
  std::map<std::pair<std::string, std::string>, std::string> targets;
  for (const auto& [kind, renames] : overlay.renamed_fields) {
    for (const FieldRename& rename : renames) targets[{kind, rename.from}] = rename.to;
  }
  return targets;
}

// The sources in `renames` that `others` has too, in the order that they apply.
std::vector<std::string> SharedOrder(const std::vector<FieldRename>& renames,
                                     const std::vector<FieldRename>& others) {
  std::vector<std::string> sources;
  for (const FieldRename& rename : renames) {
    const auto same = [&rename](const FieldRename& other) { return other.from == rename.from; };
    if (std::any_of(others.begin(), others.end(), same)) sources.push_back(rename.from);
  }
  return sources;
}

class OverlayComparison {
 public:
  OverlayComparison(const Overlay& before, const Overlay& after) : old_(before), new_(after) {}

  absl::StatusOr<CompatChanges> Run() {
    SW_ASSIGN(old_schemas_, LoadDocuments(old_));
    SW_ASSIGN(new_schemas_, LoadDocuments(new_));
    SW_TRY(CompareMainProtocol());
    CompareProtocols();
    for (const int protocol : new_.protocols) {
      if (old_.protocols.contains(protocol)) SW_TRY(CompareKinds(protocol, protocol));
      if (protocol > Highest(old_)) SW_TRY(CompareKinds(Highest(old_), protocol));
    }
    CompareRouting();
    CompareKindRenames();
    CompareFieldRenames();
    return std::move(changes_);
  }

 private:
  static int Highest(const Overlay& overlay) { return *overlay.protocols.rbegin(); }
  bool Bumped() const { return Highest(new_) > Highest(old_) || new_.protocol > old_.protocol; }

  // Routing and renames serve every protocol, so a bump covers them only once no old one is left
  // that has the kind.
  bool BumpCovers(const std::string& kind) const {
    return Bumped() &&
           std::none_of(old_.protocols.begin(), old_.protocols.end(), [&](int protocol) {
             return new_.protocols.contains(protocol) &&
                    (kind == config::kEveryKind || old_schemas_.contains({kind, protocol}));
           });
  }

  void Add(schema::Change change, bool bumped) {
    changes_.push_back({.change = std::move(change), .bumped = bumped});
  }

  // A plain link names no protocol, so it cannot stay with an old one that is still listed.
  absl::Status CompareMainProtocol() {
    if (new_.protocol == old_.protocol) return absl::OkStatus();
    const bool lowered = new_.protocol < old_.protocol;
    SW_TRY(CompareKinds(old_.protocol, new_.protocol));
    auto breaks = static_cast<unsigned>(lowered ? Breaks::kBoth : Breaks::kNobody);
    for (const CompatChange& one : std::exchange(changes_, {}))
      breaks |= static_cast<unsigned>(one.change.breaks);
    Add({"/protocol", lowered ? "protocol-lowered" : "protocol-raised", static_cast<Breaks>(breaks),
         Cat(WasAndIs(Cat(old_.protocol), Cat(new_.protocol)),
             "; plain links are held to its schemas")},
        !lowered && (!new_.protocols.contains(old_.protocol) ||
                     (breaks & static_cast<unsigned>(Breaks::kEmitters)) == 0));
    return absl::OkStatus();
  }

  void CompareProtocols() {
    for (const int protocol : old_.protocols) {
      if (new_.protocols.contains(protocol)) continue;
      const bool lowered = protocol > Highest(new_);
      Add({Cat("/protocols/", protocol), lowered ? "protocol-lowered" : "protocol-dropped",
           Breaks::kEmitters, Cat("a hello that names protocol ", protocol, " is now refused")},
          Bumped() && !lowered);
    }
    for (const int protocol : new_.protocols) {
      if (!old_.protocols.contains(protocol))
        Add({Cat("/protocols/", protocol), "protocol-added", Breaks::kNobody, "is new"}, false);
    }
  }

  absl::Status CompareKinds(int from, int to) {
    const auto add = [&](const std::string& kind, schema::Change change) {
      changes_.push_back({std::move(change), kind, from, to, from != to});
    };
    for (const auto& [name, kind] : old_.kinds) {
      if (!kind.schemas.contains(from)) continue;
      const auto now = new_schemas_.find({name, to});
      if (now == new_schemas_.end()) {
        add(name, {"", "kind-removed", Breaks::kConsumers,
                   "is gone, so its frames go unvalidated to the other topic"});
        continue;
      }
      const auto changes = schema::Compare(old_schemas_.at({name, from}), now->second);
      SW_TRY(Within(name, changes.status()));
      for (const schema::Change& change : *changes) add(name, change);
    }
    for (const auto& [name, kind] : new_.kinds) {
      if (kind.schemas.contains(to) && !old_schemas_.contains({name, from}))
        add(name, {"", "kind-added", Breaks::kNobody,
                   "is a new kind; an emitter may already use the name"});
    }
    return absl::OkStatus();
  }

  void CompareSetting(const std::string& table, std::string_view key, std::string_view was,
                      std::string_view now, bool bumped) {
    if (was == now) return;
    Add({table + PointerStep(key), Cat(key, "-changed"), Breaks::kConsumers, WasAndIs(was, now)},
        bumped);
  }

  void CompareRouting() {
    for (const auto& [name, was] : old_.kinds) {
      if (!new_.kinds.contains(name)) continue;
      const KindSpec& now = new_.kinds.at(name);
      const std::string table = "/kinds" + PointerStep(name);
      const bool bumped = BumpCovers(name);
      CompareSetting(table, "topic", was.topic, now.topic, bumped);
      CompareSetting(table, "key", was.key, now.key, bumped);
      CompareSetting(table, "tombstone", Spell(was.tombstone), Spell(now.tombstone), bumped);
      if (was.lenient == now.lenient) continue;
      Add({table + "/lenient", "lenient-changed",
           now.lenient ? Breaks::kConsumers : Breaks::kEmitters,
           Cat(WasAndIs(Spell(was.lenient), Spell(now.lenient)),
               now.lenient ? "; a frame that breaks its schema is published unvalidated"
                           : "; a frame that breaks its schema is rejected")},
          bumped);
    }
    for (const auto& [name, was] : old_.topics) {
      if (!new_.topics.contains(name)) continue;
      CompareSetting("/topics" + PointerStep(name), "compacted", Spell(was.compacted),
                     Spell(new_.topics.at(name).compacted), BumpCovers(config::kEveryKind));
    }
  }

  // An empty target is no rename. `described`: the old overlay knew the name being renamed.
  void CompareRename(const std::string& pointer, const std::string& was, const std::string& now,
                     bool described, const std::string& kind) {
    if (was == now) return;
    schema::Change change{pointer, "rename-changed", Breaks::kBoth, WasAndIs(was, now)};
    if (now.empty()) change.reason = "rename-removed";
    if (was.empty()) {
      change.reason = "rename-added";
      change.breaks = described ? Breaks::kBoth : Breaks::kNobody;
      change.message =
          Cat("now becomes ", now,
              described ? ", though the name was in use" : "; an emitter may already use the name");
    }
    Add(std::move(change), BumpCovers(kind));
  }

  void CompareKindRenames() {
    std::map<std::string, std::pair<std::string, std::string>> targets;
    for (const auto& [from, to] : old_.renamed_kinds) targets[from].first = to;
    for (const auto& [from, to] : new_.renamed_kinds) targets[from].second = to;
    for (const auto& [from, to] : targets) {
      CompareRename("/rename/kinds" + PointerStep(from), to.first, to.second,
                    old_.kinds.contains(from), to.first.empty() ? from : to.first);
    }
  }

  bool WasDescribed(const std::string& kind, const std::string& pointer) const {
    return std::any_of(old_schemas_.begin(), old_schemas_.end(), [&](const auto& entry) {
      const std::size_t last = pointer.rfind('/');
      return (kind == config::kEveryKind || kind == entry.first.first) &&
             std::ranges::any_of(
                 entry.second.NamesAt(pointer.substr(0, last)),
                 [&](std::string_view name) { return PointerStep(name) == pointer.substr(last); });
    });
  }

  void CompareFieldRenames() {
    std::map<std::pair<std::string, std::string>, std::pair<std::string, std::string>> targets;
    for (const auto& [source, to] : FieldRenames(old_)) targets[source].first = to;
    for (const auto& [source, to] : FieldRenames(new_)) targets[source].second = to;
    for (const auto& [source, to] : targets) {
      const auto& [kind, from] = source;
      CompareRename(Cat("/rename/fields", PointerStep(kind), PointerStep(from)), to.first,
                    to.second, WasDescribed(kind, from), kind);
    }
    for (const auto& [kind, was] : old_.renamed_fields) {
      const auto now = new_.renamed_fields.find(kind);
      if (now == new_.renamed_fields.end()) continue;
      if (SharedOrder(was, now->second) == SharedOrder(now->second, was)) continue;
      Add({"/rename/fields" + PointerStep(kind), "undecided", Breaks::kBoth,
           "the renames apply in another order"},
          BumpCovers(kind));
    }
  }

  const Overlay& old_;
  const Overlay& new_;
  Documents old_schemas_, new_schemas_;
  CompatChanges changes_;
};

absl::StatusOr<CompatChanges> CompareOverlays(const std::string& old_path,
                                              const std::string& new_path) {
  const auto before = config::LoadOverlay(old_path);
  SW_TRY(Unusable(before.status()));
  SW_TRY(Unusable(ReadTextFile(new_path).status()));
  const auto after = config::LoadOverlay(new_path);
  if (absl::IsNotFound(after.status())) {
    return CompatChanges{
        {.change = {"/kinds", "schema-missing", Breaks::kBoth, Cat(after.status().message())}}};
  }
  SW_TRY(Unusable(after.status()));
  SW_ASSIGN(CompatChanges changes, OverlayComparison(*before, *after).Run());
  config::Settings settings;
  settings.overlay = new_path;
  // No bump excuses an overlay with which the sidecar will not start.
  if (const absl::Status loaded = catalog::Catalog::Load(settings).status(); !loaded.ok())
    changes.push_back({.change = {"", "does-not-load", Breaks::kBoth, Cat(loaded.message())}});
  return changes;
}

absl::StatusOr<schema::Schema> ReadDocument(const std::string& path) {
  const auto text = ReadTextFile(path);
  SW_TRY(Unusable(text.status()));
  return LoadDocument({path, *text});
}

bool IsOverlay(const std::string& path) { return LowerCase(path).ends_with(".toml"); }

}  // namespace

absl::StatusOr<CompatChanges> CompareFiles(const std::string& old_path,
                                           const std::string& new_path) {
  if (IsOverlay(old_path) != IsOverlay(new_path))
    return Invalid("give two schema files or two overlays (.toml), not one of each");
  if (IsOverlay(old_path)) return CompareOverlays(old_path, new_path);
  SW_ASSIGN(const schema::Schema before, ReadDocument(old_path));
  SW_ASSIGN(const schema::Schema after, ReadDocument(new_path));
  SW_ASSIGN(const auto found, schema::Compare(before, after));
  CompatChanges changes;
  for (const schema::Change& change : found) changes.push_back({.change = change});
  return changes;
}

}  // namespace shardwire::conform
