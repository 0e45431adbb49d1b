#pragma once

#include <simdjson.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/instant.h"
#include "json/name_table.h"

namespace shardwire {

// A value as the validator met it, so that nobody need search for it or parse it again.
struct Found {
  simdjson::dom::element value;
  bool has_time = false;  // A text was checked as an instant.
  Instant time;
  // Of an object. `members` is in the order of `names`, and so are the bits of `present`.
  const NameTable* names = nullptr;
  const Found* members = nullptr;
  std::uint64_t present = 0;
};

// A JSON object, read as the protocol reads it: a field that is missing, null or of another type
// is absent. It borrows from the parser that made the object.
class Fields {
 public:
  Fields() = default;
  explicit Fields(simdjson::dom::element value);
  explicit Fields(const Found& found) : Fields(found.value) {
    found_ = present_ ? &found : nullptr;
  }

  explicit operator bool() const { return present_; }
  // Only where the object is present.
  simdjson::dom::object members() const { return object_; }

  std::optional<simdjson::dom::element> Find(std::string_view name) const {
    return Optional<simdjson::dom::element>(name);
  }
  bool Has(std::string_view name) const { return Find(name).has_value(); }
  Fields Object(std::string_view name) const;
  // Empty where it is no array.
  std::vector<simdjson::dom::element> Items(std::string_view name) const;
  std::optional<std::string_view> String(std::string_view name) const {
    return Optional<std::string_view>(name);
  }
  std::string_view Text(std::string_view name) const { return String(name).value_or(""); }
  std::optional<bool> Bool(std::string_view name) const { return Optional<bool>(name); }
  // 3.0 is an integer too, as it is in JSON Schema.
  std::optional<std::int64_t> Integer(std::string_view name) const {
    return Optional<std::int64_t>(name);
  }
  // Year 0001 is absent.
  std::optional<Instant> Time(std::string_view name) const { return Optional<Instant>(name); }

 private:
  // An optional that a call returns goes through memory, which costs more than the look-up.
  template <typename T>
  [[gnu::always_inline]] std::optional<T> Optional(std::string_view name) const {
    T value{};
    if (!Get(name, value)) return std::nullopt;
    return value;
  }
  bool Get(std::string_view name, simdjson::dom::element& value) const;
  bool Get(std::string_view name, std::string_view& text) const;
  bool Get(std::string_view name, bool& flag) const;
  bool Get(std::string_view name, std::int64_t& number) const;
  bool Get(std::string_view name, Instant& at) const;
  const Found* Known(std::string_view name) const {
    const std::size_t at = found_ == nullptr ? NameTable::kAbsent : found_->names->Find(name);
    return at != NameTable::kAbsent && (found_->present >> at & 1) != 0 ? &found_->members[at]
                                                                        : nullptr;
  }

  const Found* found_ = nullptr;
  simdjson::dom::object object_;
  bool present_ = false;
};

}  // namespace shardwire
