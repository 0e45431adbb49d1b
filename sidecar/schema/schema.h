// A JSON Schema, compiled once and walked over simdjson's DOM.
#pragma once

#include <simdjson.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/problem.h"

namespace shardwire::schema {

struct Compiled;

enum class UnknownFields { kIgnore, kWarn };

class Schema {
 public:
  // Refuses, with the place and the reason, a schema that it cannot apply in full. `path` is the
  // schema's own file, beside which a `$ref` may find others.
  static absl::StatusOr<Schema> Compile(std::string_view json, const std::string& path = "");

  // Appends a bounded number of problems: errors with code `schema` and, where asked, a warning
  // `unknown-field` for each member that no `properties` describes. Returns whether it is valid.
  bool Validate(simdjson::dom::element value, UnknownFields unknown, Problems& problems) const;

  // The same, but `kind`, `seq`, `t` and `derived` are allowed where the schema leaves them out.
  bool ValidateFrame(simdjson::dom::element frame, UnknownFields unknown, Problems& problems) const;

  // The names that are described in the object at `pointer`, where a step * is every item.
  std::vector<std::string_view> NamesAt(std::string_view pointer) const;

  // Whether the member that these names lead to may have the type of `sample`, which is JSON. With
  // `exactly`, it must be allowed to have that very value.
  bool AllowsAt(const std::vector<std::string>& steps, const std::string& sample,
                bool exactly) const;

  const Compiled& compiled() const { return *compiled_; }

 private:
  explicit Schema(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace shardwire::schema
