// JSON values as JSON Schema sees them: their types, equality and arithmetic, and how to name them.
#pragma once

#include <simdjson.h>

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

namespace shardwire::schema {

using Element = simdjson::dom::element;
using Array = simdjson::dom::array;
using Object = simdjson::dom::object;
// Wide enough to hold every 64-bit integer and every double exactly.
using Number = long double;

using TypeSet = unsigned;
inline constexpr TypeSet kNull = 1, kBoolean = 2, kInteger = 4, kFraction = 8, kString = 16,
                         kArray = 32, kObject = 64, kNumber = kInteger | kFraction, kAnyType = 127;

// These four take a value that is known to be of the type.
inline std::string_view AsString(Element value) {
  return {value.get_c_str().value_unsafe(), value.get_string_length().value_unsafe()};
}
inline Array AsArray(Element value) { return value.get_array().value_unsafe(); }
inline Object AsObject(Element value) { return value.get_object().value_unsafe(); }
inline Number AsNumber(Element value) {
  if (value.is_int64()) return value.get_int64().value_unsafe();
  if (value.is_uint64()) return value.get_uint64().value_unsafe();
  return value.get_double().value_unsafe();
}

inline TypeSet TypeOf(Element value) {
  using Type = simdjson::dom::element_type;
  const Type type = value.type();
  if (type == Type::STRING) return kString;
  if (type == Type::INT64 || type == Type::UINT64) return kInteger;
  if (type == Type::OBJECT) return kObject;
  if (type == Type::BOOL) return kBoolean;
  if (type == Type::ARRAY) return kArray;
  if (type != Type::DOUBLE) return kNull;
  const double number = value.get_double().value_unsafe();
  return std::trunc(number) == number ? kInteger : kFraction;
}

// None for a name that `type` does not know.
TypeSet TypeNamed(std::string_view name);
// "a string or null".
std::string DescribeTypes(TypeSet types);

// The same bytes for equal values, whatever their member order and number spelling.
std::string Canonical(Element value);

// Exact on the numbers as they are written in decimal: 0.3 is a multiple of 0.1.
bool IsMultiple(Element value, Element divisor);

// JSON of about 80 bytes at most.
std::string Quote(Element value);
std::string Quote(std::string_view text);

// A pointer's step for a name from the input, which may be of any length.
std::string ShortPointerStep(std::string_view key);

// "; did you mean "x"?" where one of `known` is a slip of the hand away from `name`.
std::string Suggestion(std::string_view name, const std::vector<std::string_view>& known);

}  // namespace shardwire::schema
