// Values to stored bytes and back, in a form that can grow.
//
// A struct lists its members once, in `Members`, each with a tag, in rising order:
//
//   static void Members(auto& self, auto& archive) { archive(1, self.name)(2, self.due_at); }
//
// A member that the bytes lack keeps its default, and a tag that the struct lacks is passed over.
// So adding a member needs no migration. A tag never changes its meaning, and is never used again.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/compact.h"

namespace shardwire::tagged {

using Tag = std::uint8_t;

template <typename T>
concept Whole = std::is_integral_v<T> || std::is_enum_v<T>;

// Stored as their text.
template <typename T>
concept Textual = std::is_same_v<T, Symbol> || std::is_same_v<T, Word>;

class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  // The tag, the value's size, and the value. An absent value writes nothing.
  template <typename T>
  Writer& operator()(Tag tag, const T& value) {
    if constexpr (requires { *value; }) {
      if (value) (*this)(tag, *value);
    } else {
      out_.push_back(static_cast<char>(tag));
      PutSized(value);
    }
    return *this;
  }

 private:
  template <typename T>
  void PutSized(const T& value) {
    out_.push_back(0);
    const std::size_t start = out_.size();
    Put(value);
    FillSize(start);
  }
  void Put(Whole auto number) { PutNumber(static_cast<std::int64_t>(number)); }
  void Put(Millis length) { PutNumber(length.count()); }
  void Put(Instant at) { PutNumber(ToUnixMillis(at)); }
  void Put(const std::string& text) { out_.append(text); }
  template <typename T>
  void Put(const T& value) requires(!Whole<T> && !std::is_base_of_v<std::string, T>) {
    if constexpr (Textual<T>) {
      out_.append(value.view());
    } else if constexpr (requires { value.begin(); }) {
      for (const auto& item : value) PutSized(item);
    } else {
      T::Members(value, *this);
    }
  }
  void PutNumber(std::int64_t number);
  void FillSize(std::size_t start);

  std::string& out_;
};

class Reader {
 public:
  // `sound` turns false where the bytes end in the middle of a value.
  Reader(std::string_view bytes, bool& sound) : rest_(bytes), sound_(sound) {}

  template <typename T>
  Reader& operator()(Tag tag, T& value) {
    if (Seek(tag)) Get(TakeSized(), value);
    return *this;
  }

  // For values whose tags come in any order: the next tag, and then a reader of its value.
  std::optional<Tag> TakeTag();
  Reader TakeValue() { return {TakeSized(), sound_}; }

 private:
  bool Seek(Tag tag);
  std::string_view TakeSized();
  static std::int64_t NumberIn(std::string_view bytes);

  template <Whole T>
  void Get(std::string_view bytes, T& number) {
    number = static_cast<T>(NumberIn(bytes));
  }
  static void Get(std::string_view bytes, Millis& length) { length = Millis(NumberIn(bytes)); }
  static void Get(std::string_view bytes, Instant& at) { at = FromUnixMillis(NumberIn(bytes)); }
  static void Get(std::string_view bytes, std::string& text) { text = bytes; }
  template <typename T>
  void Get(std::string_view bytes, std::optional<T>& value) {
    Get(bytes, *(value = T{}));
  }
  static void Get(std::string_view bytes, Date& at) { at = FromUnixMillis(NumberIn(bytes)); }
  template <typename T>
  void Get(std::string_view bytes, std::unique_ptr<T>& value) {
    Get(bytes, *(value = std::make_unique<T>()));
  }
  template <typename T>
  void Get(std::string_view bytes, T& value) requires(!Whole<T>) {
    Reader inner(bytes, sound_);
    if constexpr (Textual<T>) {
      value = T(bytes);
    } else if constexpr (requires { value.begin(); }) {
      while (!inner.rest_.empty()) {
        typename T::value_type item{};
        Get(inner.TakeSized(), item);
        value.insert(value.end(), std::move(item));
      }
    } else {
      T::Members(value, inner);
    }
  }

  std::string_view rest_;
  bool& sound_;
};

template <typename T>
std::string Encode(const T& value) {
  std::string bytes;
  Writer{bytes}(1, value);
  return bytes;
}

// For bytes that a checksum has vouched for. None give the default.
template <typename T>
T Decode(std::string_view bytes) {
  T value{};
  bool sound = true;
  Reader(bytes, sound)(1, value);
  return value;
}

}  // namespace shardwire::tagged
