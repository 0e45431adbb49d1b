// A shard in miniature. It has no clock and no I/O: the same options give the same history, however
// the calls slice it.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "simulate/actor.h"

namespace shardwire::simulate {

struct WorldOptions {
  std::uint64_t seed = 1;
  std::size_t houses = 12;
  std::size_t vendors = 12;
  std::size_t boats = 0;
  Instant start;
};

class World {
 public:
  explicit World(const WorldOptions& options);
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  Instant now() const { return now_; }
  Instant NextDue() const { return agenda_.begin()->first; }

  // Lives through all that falls due up to `until`. The clock never goes back.
  void AdvanceTo(Instant until, Frames& out);
  // Every house, vendor and boat, each sort between sweep.begin and sweep.end.
  void Sweep(Frames& out) const;
  void Heartbeat(Frames& out) const;

 private:
  // Every third plot has the vendor of the same number in it.
  bool HasTenant(std::size_t plot) const {
    return plot % 3 == 0 && plot < std::min(options_.houses, options_.vendors);
  }
  void SweepOf(std::string_view of, std::span<const std::unique_ptr<Actor>> actors,
               Frames& out) const;

  const WorldOptions options_;
  Instant now_;
  // ServUO numbers mobiles from 1 and items, such as houses, from 0x40000000.
  std::uint32_t next_mobile_ = 0x00001000;
  std::uint32_t next_item_ = 0x40001000;
  std::vector<std::unique_ptr<Actor>> actors_;        // Houses, vendors, players, boats.
  std::set<std::pair<Instant, std::size_t>> agenda_;  // One entry an actor.
};

}  // namespace shardwire::simulate
