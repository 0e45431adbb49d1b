#include "simulate/boat.h"

#include "base/text.h"

namespace shardwire::simulate {
namespace {

using namespace std::chrono_literals;

constexpr Millis kAfloatFor = 13 * 24h;

}  // namespace

Boat::Boat(Dice dice, std::uint32_t& next_serial, Instant start)
    : dice_(dice), next_serial_(next_serial), property_(Property::Draw(next_serial_++, dice_)) {
  Refresh(start, dice_.Between(1h, kAfloatFor));
}

void Boat::Act(Frames& out) {
  const Instant now = due_;
  if (property_ && (now > sinks_at_ || dice_.OneIn(4))) {
    out.push_back(property_->Removal("boat.removed", now, now > sinks_at_ ? "sunk" : "docked"));
    property_.reset();
    due_ = now + dice_.Between(1h, 72h);
    return;
  }
  if (!property_) property_ = Property::Draw(next_serial_++, dice_);
  Refresh(now, kAfloatFor);
  Describe(now, out);
}

void Boat::Describe(Instant at, Frames& out) const {
  if (!property_) return;
  out.push_back(MakeFrame("boat.decay", at, [&](JsonWriter& json) {
    property_->Write(json);
    json.Field("name", Cat("Pride of ", property_->region)).Field("sinksAt", sinks_at_);
  }));
}

void Boat::Refresh(Instant at, Millis left) {
  sinks_at_ = at + left;
  // The game sinks it only at its next look, such as at a save.
  due_ = dice_.OneIn(3) ? sinks_at_ + dice_.Between(1s, 5min) : at + dice_.Between(1min, left);
}

}  // namespace shardwire::simulate
