#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "simulate/dice.h"
#include "simulate/frames.h"

namespace shardwire::simulate {

// Something in the world that acts at times of its own choosing.
class Actor {
 public:
  virtual ~Actor() = default;

  // When it next acts. Only Act() moves it, and only forward.
  virtual Instant due() const = 0;
  virtual void Act(Frames& out) = 0;
  // Adds its frame to a sweep, if it is a thing that exists.
  virtual void Describe(Instant /*at*/, Frames& /*out*/) const {}
};

// Game characters. Each plays on the account of that name in lower case.
inline constexpr std::array<std::string_view, 12> kCharacters{
    "Aldric",  "Brenna", "Corwin", "Delia",  "Edric",   "Fenna",
    "Garrick", "Hilde",  "Ivor",   "Jorunn", "Kestrel", "Lysander"};

// What houses, vendors and boats have in common.
struct Property {
  static Property Draw(std::uint32_t serial, Dice& dice);
  void Write(JsonWriter& json) const;
  std::string Removal(std::string_view kind, Instant at, std::string_view cause,
                      std::string_view goods = {}, std::optional<Instant> reclaim_by = {}) const;

  std::uint32_t serial = 0;
  std::string_view owner;
  std::string_view map;
  std::string_view region;
  std::int64_t x = 0;
  std::int64_t y = 0;
};

}  // namespace shardwire::simulate
