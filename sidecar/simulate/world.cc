#include "simulate/world.h"

#include "simulate/boat.h"
#include "simulate/house.h"
#include "simulate/player.h"
#include "simulate/vendor.h"

namespace shardwire::simulate {

World::World(const WorldOptions& options) : options_(options), now_(options.start) {
  Dice seeds(options.seed);
  for (std::size_t i = 0; i < options.houses; ++i) {
    actors_.push_back(std::make_unique<House>(Dice(seeds.Roll()), next_item_, now_));
  }
  for (std::size_t i = 0; i < options.vendors; ++i) {
    const auto* plot = HasTenant(i) ? static_cast<const House*>(actors_[i].get()) : nullptr;
    actors_.push_back(std::make_unique<Vendor>(Dice(seeds.Roll()), next_mobile_, now_, plot));
  }
  for (const std::string_view character : kCharacters) {
    actors_.push_back(std::make_unique<Player>(Dice(seeds.Roll()), character, now_));
  }
  for (std::size_t i = 0; i < options.boats; ++i) {
    actors_.push_back(std::make_unique<Boat>(Dice(seeds.Roll()), next_item_, now_));
  }
  for (std::size_t i = 0; i < actors_.size(); ++i) agenda_.emplace(actors_[i]->due(), i);
}

void World::AdvanceTo(Instant until, Frames& out) {
  while (NextDue() <= until) {
    const auto [at, index] = agenda_.extract(agenda_.begin()).value();
    actors_[index]->Act(out);
    agenda_.emplace(actors_[index]->due(), index);
    if (!HasTenant(index)) continue;
    const std::size_t tenant = options_.houses + index;
    agenda_.erase({actors_[tenant]->due(), tenant});
    static_cast<Vendor&>(*actors_[tenant]).FollowHouse(at, out);
    agenda_.emplace(actors_[tenant]->due(), tenant);
  }
  now_ = std::max(now_, until);
}

void World::Sweep(Frames& out) const {
  SweepOf("houses", std::span(actors_).first(options_.houses), out);
  SweepOf("vendors", std::span(actors_).subspan(options_.houses, options_.vendors), out);
  if (options_.boats > 0) SweepOf("boats", std::span(actors_).last(options_.boats), out);
}

void World::Heartbeat(Frames& out) const {
  const std::int64_t hour = ToUnixMillis(now_) / 3'600'000;
  const std::int64_t online = Dice(options_.seed + hour).Between(1, std::ssize(kCharacters));
  out.push_back(MakeFrame("server.heartbeat", now_,
                          [online](JsonWriter& json) { json.Field("online", online); }));
}

void World::SweepOf(std::string_view of, std::span<const std::unique_ptr<Actor>> actors,
                    Frames& out) const {
  out.push_back(MakeFrame("sweep.begin", now_, [of](JsonWriter& json) { json.Field("of", of); }));
  const std::size_t before = out.size();
  for (const auto& actor : actors) actor->Describe(now_, out);
  const std::size_t count = out.size() - before;
  out.push_back(MakeFrame("sweep.end", now_,
                          [&](JsonWriter& json) { json.Field("of", of).Field("count", count); }));
}

}  // namespace shardwire::simulate
