#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/compact.h"

namespace shardwire {

// `text`, which is valid UTF-8, as a JSON string.
std::string JsonString(std::string_view text);

// One step of a JSON pointer, with its slash.
std::string PointerStep(std::string_view key);

// Appends compact JSON to a string. Keys are names from our own code and are not escaped; a key
// from elsewhere goes through Key().
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& BeginObject() { return Open('{'); }
  JsonWriter& BeginObject(std::string_view key) { return OwnKey(key).BeginObject(); }
  JsonWriter& EndObject() { return Close('}'); }
  JsonWriter& BeginArray() { return Open('['); }
  JsonWriter& BeginArray(std::string_view key) { return OwnKey(key).BeginArray(); }
  JsonWriter& EndArray() { return Close(']'); }

  // Reopens a finished object that has members, so that more can follow.
  JsonWriter& ContinueObject(std::string_view object);

  JsonWriter& Key(std::string_view key);
  JsonWriter& OwnKey(std::string_view key);
  JsonWriter& Raw(std::string_view json);
  // Those of a finished object, which may have none.
  JsonWriter& MembersOf(std::string_view object) {
    return object.size() > 2 ? Raw(object.substr(1, object.size() - 2)) : *this;
  }
  JsonWriter& Value(std::string_view text);
  JsonWriter& Value(Instant at);
  JsonWriter& Value(std::same_as<bool> auto flag) { return Raw(flag ? "true" : "false"); }
  JsonWriter& Value(std::floating_point auto number) { return Real(number); }
  template <std::integral T>
  requires(!std::same_as<T, bool>) JsonWriter& Value(T number) {
    return Integer(static_cast<std::int64_t>(number));
  }

  template <typename T>
  JsonWriter& Field(std::string_view key, const T& value) {
    return OwnKey(key).Value(value);
  }
  // An absent value writes nothing.
  template <typename T>
  JsonWriter& Field(std::string_view key, const std::optional<T>& value) {
    return value ? Field(key, *value) : *this;
  }
  JsonWriter& Field(std::string_view key, Date at) { return Field(key, at.get()); }
  JsonWriter& FieldUnlessEmpty(std::string_view key, std::string_view text) {
    return text.empty() ? *this : Field(key, text);
  }

 private:
  JsonWriter& Open(char bracket);
  JsonWriter& Close(char bracket);
  JsonWriter& Integer(std::int64_t number);
  JsonWriter& Real(double number);
  void Put(std::string_view before, std::string_view text, std::string_view after);
  void Separate();

  std::string& out_;
  bool after_value_ = false;
};

}  // namespace shardwire
