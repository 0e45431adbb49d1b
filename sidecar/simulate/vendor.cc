#include "simulate/vendor.h"

#include "base/text.h"

namespace shardwire::simulate {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds kPayInterval = 24h;
constexpr std::int64_t kStartingGold = 3;

struct Trade {
  std::string_view shop;
  std::string_view goods;
};

constexpr std::array kTrades{Trade{"Reagents", "black pearl"}, Trade{"Forge", "valorite ingot"},
                             Trade{"Scrolls", "recall scroll"}, Trade{"Bowyery", "arrow"},
                             Trade{"Potions", "greater heal potion"}};

}  // namespace

Vendor::Vendor(Dice dice, std::uint32_t& next_serial, Instant start)
    : dice_(dice), next_serial_(next_serial) {
  Hire(start);
  Visit();
  SchedulePay(start + dice_.Between(1min, kPayInterval));
}

void Vendor::Act(Frames& out) {
  const Instant now = due();
  if (now == visit_at_) {
    Visit();
  } else if (!hired_) {
    Hire(now);
  } else if (funds_ >= Charge()) {
    funds_ -= Charge();
    SchedulePay(now + kPayInterval);
    if (funds_ < 3 * Charge() && dice_.OneIn(4)) visit_at_ = now + dice_.Between(1h, 23h);
  } else {
    out.push_back(property_.Removal("vendor.removed", now, "dismissed"));
    hired_ = false;
    tick_at_ = now + dice_.Between(1h, 48h);
  }
  Describe(now, out);
}

void Vendor::Describe(Instant at, Frames& out) const {
  if (!hired_) return;
  out.push_back(MakeFrame("vendor.listing", at, [&](JsonWriter& json) {
    property_.Write(json);
    json.Field("shopName", Cat(property_.owner, "'s ", kTrades[trade_].shop));
    json.Field("searchable", true).BeginArray("items");
    if (price_ > 0) {
      json.BeginObject().Field("name", kTrades[trade_].goods).Field("amount", 100);
      json.Field("price", price_).EndObject();
    }
    json.EndArray().BeginObject("fees").Field("funds", funds_).Field("chargePerPeriod", Charge());
    json.Field("payIntervalSec", kPayInterval.count()).Field("nextPayAt", next_pay_at_).EndObject();
  }));
}

void Vendor::Hire(Instant at) {
  property_ = Property::Draw(next_serial_++, dice_);
  trade_ = dice_.Roll() % kTrades.size();
  hired_ = true;
  price_ = 0;
  funds_ = kStartingGold;
  SchedulePay(at + kPayInterval);
  visit_at_ = at + dice_.Between(2min, 20min);
}

// The owner restocks and tops up.
void Vendor::Visit() {
  price_ = 500 * dice_.Between(2, 200);
  funds_ += dice_.Between(Charge(), 9 * Charge());
  visit_at_ = kLastInstant;
}

void Vendor::SchedulePay(Instant at) {
  next_pay_at_ = at;
  tick_at_ = at + dice_.Between(0s, 60s);
}

std::int64_t Vendor::Charge() const { return 60 + price_ / 500 * 3; }

}  // namespace shardwire::simulate
