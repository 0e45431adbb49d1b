// Values to a checkpoint's bytes and back. A struct lists its members once, in `Members`, and both
// directions use that list. The order of the list is part of the data folder's format.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "base/instant.h"

namespace shardwire::rules {

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Instant> ||
    std::is_same_v<T, Millis>;

class Packer {
 public:
  explicit Packer(std::string& out) : out_(out) {}

  template <typename... Values>
  void operator()(const Values&... values) {
    (Put(values), ...);
  }

 private:
  void Put(const Scalar auto& value) {
    out_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void Put(const std::string& text) {
    Put(static_cast<std::uint32_t>(text.size()));
    out_.append(text);
  }
  template <typename T>
  void Put(const T& value) requires(!Scalar<T>) {
    if constexpr (requires { *value; }) {
      Put(static_cast<bool>(value));
      if (value) Put(*value);
    } else if constexpr (requires { value.begin(); }) {
      Put(static_cast<std::uint32_t>(value.size()));
      for (const auto& item : value) Put(item);
    } else {
      T::Members(value, *this);
    }
  }

  std::string& out_;
};

// Bytes that run out give zeros from there on, and `ok()` is false.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (Get(values), ...);
  }
  bool ok() const { return ok_; }
  bool done() const { return rest_.empty() || !ok_; }

 private:
  std::string_view Take(std::size_t size) {
    ok_ = ok_ && size <= rest_.size();
    const std::string_view taken = rest_.substr(0, ok_ ? size : 0);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <typename T>
  T Read() {
    T value{};
    Get(value);
    return value;
  }

  void Get(Scalar auto& value) {
    const std::string_view bytes = Take(sizeof value);
    if (ok_) std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
  }
  void Get(std::string& text) { text = Take(Read<std::uint32_t>()); }
  template <typename T>
  void Get(std::optional<T>& value) {
    if (Read<bool>()) value = Read<T>();
  }
  template <typename T>
  void Get(std::unique_ptr<T>& value) {
    if (Read<bool>()) value = std::make_unique<T>(Read<T>());
  }
  template <typename T>
  void Get(T& value) requires(!Scalar<T>) {
    if constexpr (requires { value.begin(); }) {
      for (auto count = Read<std::uint32_t>(); count > 0 && ok_; --count) {
        value.insert(value.end(), Read<typename T::value_type>());
      }
    } else {
      T::Members(value, *this);
    }
  }

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace shardwire::rules
