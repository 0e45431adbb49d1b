// A schema as it was written, since compiling forgets the places that a comparison must name.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "schema/json_value.h"

namespace shardwire::schema {

struct Subschema {
  std::string place;
  std::optional<Element> json;  // One that is left out allows anything.

  std::optional<Element> Get(std::string_view key) const;
  Subschema At(std::string_view key) const;
  // An object's members, or a list's items by their index.
  std::map<std::string, Subschema> Members() const;
  bool Is(bool flag) const;
  // Its keywords, less those that assert nothing.
  std::map<std::string, Subschema> Assertions() const;
};

// The subschemas in a keyword's value, by name or index. A lone one has the name "".
std::map<std::string, Subschema> SubschemasOf(std::string_view keyword, const Subschema& value);

class Document {
 public:
  // Refuses what Schema::Compile refuses.
  static absl::StatusOr<Document> Load(std::string_view json);

  const Subschema& Root() const { return root_; }
  // Follows $ref to the end.
  Subschema Resolve(Subschema schema) const;
  // Whether `properties` and `items` lead to the field at `pointer`, where * is every item.
  bool Describes(const std::string& pointer) const;

 private:
  void Index(const Subschema& schema, std::string base);
  absl::Status Link();

  std::shared_ptr<simdjson::dom::document> parsed_;
  Subschema root_;
  std::map<std::string, std::string> identified_;  // From a URI to its place.
  std::map<std::string, std::string> bases_;       // From a place to its base URI.
  std::vector<Subschema> references_;
  std::map<std::string, Subschema> targets_;  // By the place of the reference.
};

}  // namespace shardwire::schema
