#include "catalog/catalog.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/log.h"
#include "base/status.h"
#include "json/writer.h"
#include "schema/compiler.h"

namespace shardwire::catalog {

namespace {

std::optional<Problem> CheckKey(const std::string& kind, const std::string& key,
                                const schema::Schema& schema) {
  const std::vector<std::string_view> names = schema.NamesAt("");
  if (key.empty() || schema::IsEnvelopeName(key) || std::count(names.begin(), names.end(), key) > 0)
    return std::nullopt;
  return Problem{
      Severity::kWarning, "key-unknown", Cat("/kinds", PointerStep(kind), "/key"),
      Cat("is not a field that the schema describes",
          names.empty() ? "" : Cat("; did you mean ", JsonString(Nearest(key, names)), "?")),
      JsonString(key)};
}

}  // namespace

void Remarks::Add(const std::string& path, const schema::Schema& schema) {
  const schema::Compiled& compiled = schema.compiled();
  if (!compiled.warnings.empty()) warnings[path] = compiled.warnings;
  unchecked_formats.insert(compiled.unchecked_formats.begin(), compiled.unchecked_formats.end());
}

std::vector<std::string> Remarks::Warnings() const {
  std::vector<std::string> lines;
  for (const auto& [path, problems] : warnings) {
    for (const Problem& problem : problems)
      lines.push_back(Cat(path, ": ", problem.Located(), " [", problem.code, "]"));
  }
  return lines;
}

std::string Remarks::Note() const {
  if (unchecked_formats.empty()) return "";
  return Cat("these formats are only notes, and no value is checked against them: ",
             absl::StrJoin(unchecked_formats, ", "));
}

void Remarks::Log() const {
  for (const std::string& line : Warnings()) log::Warning(line);
  if (!unchecked_formats.empty()) log::Info(Note());
}

absl::StatusOr<schema::Schema> CompileFile(const config::SchemaFile& file) {
  auto schema = schema::Schema::Compile(file.text, file.path);
  if (!schema.ok()) return Invalid(file.path, ": ", schema.status().message());
  return schema;
}

absl::Status Catalog::CheckPointer(const std::string& kind, const Pointer& pointer,
                                   const Holds& holds) const {
  for (const auto& [of, renames] : overlay_.renamed_fields) {
    const auto supplies = [&pointer](const FieldRename& rename) {
      return (pointer.Text() + "/").starts_with(rename.to + "/");
    };
    if ((of == kind || of == config::kEveryKind) && std::ranges::any_of(renames, supplies))
      return absl::OkStatus();
  }
  for (const auto& [protocol, kinds] : kinds_) {
    const auto found = kinds.find(kind);
    if (found == kinds.end()) continue;
    const schema::Schema& schema = found->second.schema;
    const std::string which = Cat("the schema of ", kind, " in protocol ", protocol);
    for (std::size_t i = 0; i < pointer.steps.size(); ++i) {
      const std::vector<std::string_view> names = schema.NamesAt(pointer.Text(i));
      if (pointer.steps[i] == "*" || std::ranges::count(names, pointer.steps[i]) > 0) continue;
      return Invalid(which, " does not describe ", pointer.Text(i + 1),
                     names.empty() ? ""
                                   : Cat("; did you mean \"", pointer.Text(i),
                                         PointerStep(Nearest(pointer.steps[i], names)), "\"?"));
    }
    if (!holds.sample.empty() && !schema.AllowsAt(pointer.steps, holds.sample, holds.exactly)) {
      return Invalid(which, " allows no ",
                     holds.exactly                   ? holds.sample
                     : holds.sample.starts_with('"') ? "text"
                                                     : "value like " + holds.sample,
                     " at ", pointer.Text(), ", and the rules read one");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Catalog> Catalog::Load(const config::Settings& settings) {
  Catalog catalog;
  auto overlay = config::LoadOverlay(settings.overlay);
  if (!overlay.ok()) return Invalid(overlay.status().message());
  catalog.overlay_ = *std::move(overlay);
  for (const auto& [name, spec] : catalog.overlay_.kinds) {
    std::optional<Problem> unknown_key;
    for (const auto& [protocol, file] : spec.schemas) {
      SW_ASSIGN(schema::Schema schema, CompileFile(file));
      catalog.remarks_.Add(file.path, schema);
      if (!unknown_key) unknown_key = CheckKey(name, spec.key, schema);
      Kind kind{spec.topic,  spec.key,          spec.tombstone,
                protocol,    std::move(schema), derive::RuleFor(name),
                spec.lenient};
      kind.compacted = catalog.overlay_.topics.at(spec.topic).compacted;
      if (name != "server.hello") kind.plan.emplace(kind.schema);
      catalog.kinds_[protocol].emplace(name, std::move(kind));
    }
    if (unknown_key) catalog.remarks_.warnings[settings.overlay].push_back(*unknown_key);
    for (const std::string& text :
         spec.accounts_place.empty() ? std::vector<std::string>() : *spec.accounts)
      SW_TRY(Within(spec.accounts_place, catalog.CheckPointer(name, *Pointer::Parse(text), {})));
    for (const auto& [text, sample] : derive::FieldsReadIn(name)) {
      SW_TRY(Within(Cat(settings.overlay, ": the sidecar needs ", text,
                        ", so describe it, or supply it under [rename.fields]"),
                    catalog.CheckPointer(name, *Pointer::Parse(text), {Cat(sample)})));
    }
  }
  const auto check = [&catalog](const std::string& kind, const Pointer& pointer,
                                const Holds& holds) {
    return catalog.CheckPointer(kind, pointer, holds);
  };
  SW_ASSIGN(Things things, ReadThings(catalog.overlay_, settings.rule_settings, check));
  catalog.things_ = std::make_shared<const Things>(std::move(things));
  for (auto& [protocol, kinds] : catalog.kinds_) {
    for (auto& [name, kind] : kinds) {
      kind.thing = catalog.things_->OfKind(name);
      if (kind.thing != nullptr && name == kind.thing->removed)
        kind.tombstone = kind.thing->tombstone;
    }
  }
  return catalog;
}

const Kind* Catalog::Find(std::string_view name, std::int64_t protocol) const {
  const auto kinds = kinds_.find(protocol);
  if (kinds == kinds_.end()) return nullptr;
  const auto entry = kinds->second.find(Absl(name));
  return entry == kinds->second.end() ? nullptr : &entry->second;
}

}  // namespace shardwire::catalog
