// Small forms of what the state holds a hundred thousand times.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/strings/cord.h"
#include "base/instant.h"
#include "base/text.h"

namespace shardwire {

// A name from the overlay, such as a rule's, in two bytes. It is never freed, so it must not hold
// players' text. Symbols sort in the order in which they were first made.
class Symbol {
 public:
  Symbol() = default;
  explicit Symbol(std::string_view text);

  std::string_view view() const;
  bool empty() const { return id_ == 0; }
  auto operator<=>(const Symbol&) const = default;  // NOLINT(modernize-use-nullptr)
  template <typename H>
  friend H AbslHashValue(H hash, Symbol symbol) {
    return H::combine(std::move(hash), symbol.id_);
  }

 private:
  std::uint16_t id_ = 0;
};

// An account or a key in 16 bytes. One of over 15 bytes is shared by all its copies.
class Word {
 public:
  Word() = default;
  Word(std::string_view text) : text_(Absl(text)) { text_.Flatten(); }  // NOLINT(*-explicit-*)
  Word(const std::string& text) : Word(std::string_view(text)) {}       // NOLINT(*-explicit-*)

  std::string_view view() const { return Std(*text_.TryFlat()); }
  bool empty() const { return text_.empty(); }
  bool operator==(const Word& other) const { return view() == other.view(); }
  std::strong_ordering operator<=>(const Word& other) const { return view() <=> other.view(); }
  template <typename H>
  friend H AbslHashValue(H hash, const Word& word) {
    return H::combine(std::move(hash), Absl(word.view()));
  }

 private:
  absl::Cord text_;
};

// An instant or none, in eight bytes. None is before every instant.
class Date {
 public:
  Date() = default;
  Date(Instant at) : at_(at) {}                                          // NOLINT(*-explicit-*)
  Date(std::optional<Instant> at) : at_(at.value_or(Instant::min())) {}  // NOLINT(*-explicit-*)

  explicit operator bool() const { return at_ != Instant::min(); }
  Instant operator*() const { return at_; }
  std::optional<Instant> get() const { return *this ? std::optional(at_) : std::nullopt; }
  friend bool operator==(Date a, Date b) { return a.at_ == b.at_; }
  friend std::strong_ordering operator<=>(Date a, Date b) { return a.at_ <=> b.at_; }
  // Else std::optional's own would take a Date for a value that is always there.
  bool operator==(const std::optional<Instant>&) const = delete;
  void operator<=>(const std::optional<Instant>&) const = delete;
  bool operator==(Instant at) const { return at_ == at; }
  std::strong_ordering operator<=>(Instant at) const { return at_ <=> at; }

 private:
  Instant at_ = Instant::min();
};

// Of two timers, either of which may be unset.
inline Date Earlier(Date a, Date b) { return a && b ? std::min(a, b) : std::max(a, b); }

}  // namespace shardwire
