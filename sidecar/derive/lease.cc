#include "derive/lease.h"

#include <algorithm>

#include "absl/numeric/int128.h"

namespace shardwire::derive {
namespace {

// Each tick of a timer can come this late, and the next period starts from then.
constexpr Millis kTickLag = std::chrono::minutes(1);

struct Timetable {
  Payments payments;
  Millis lag{};

  Millis Period() const {
    constexpr std::int64_t kBeyondAnyDate = 1'000'000'000'000;
    return std::chrono::seconds(std::min(payments.interval_sec, kBeyondAnyDate));
  }
  std::int64_t CountBy(Instant at) const {
    const Instant first = payments.first_at + lag;
    return at < first ? 0 : (at - first) / (Period() + lag) + 1;
  }
  absl::int128 PaidBy(Instant at) const { return absl::int128(CountBy(at)) * payments.amount; }
  Instant LastDueBy(Instant at) const { return payments.first_at + (CountBy(at) - 1) * Period(); }
};

// Halves the calendar, so any funds take about fifty steps.
std::optional<LeaseEnd> EndInOrder(std::int64_t funds, const Timetable& fees,
                                   const Timetable& rent) {
  const auto is_short = [&](Instant at) {
    return fees.CountBy(at) + rent.CountBy(at) > 0 && fees.PaidBy(at) + rent.PaidBy(at) > funds;
  };
  if (!is_short(kLastInstant)) return std::nullopt;
  Instant solvent = kFirstInstant - Millis(1);
  Instant broke = kLastInstant;
  while (broke - solvent > Millis(1)) {
    const Instant middle = solvent + (broke - solvent) / 2;
    (is_short(middle) ? broke : solvent) = middle;
  }
  const bool by_fee = fees.CountBy(broke) > fees.CountBy(solvent) &&
                      fees.PaidBy(broke) + rent.PaidBy(solvent) > funds;
  const Instant due = (by_fee ? fees : rent).LastDueBy(broke);
  return LeaseEnd{due, due, !by_fee};
}

}  // namespace

std::optional<LeaseEnd> FirstUnpaid(std::int64_t funds, const std::optional<Payments>& fees,
                                    const Payments& rent) {
  const Payments charges = fees.value_or(Payments{.first_at = kLastInstant + Millis(1)});
  std::optional<LeaseEnd> end = EndInOrder(funds, {charges}, {rent});
  if (!end) return end;
  for (const auto& other : {EndInOrder(funds, {charges, kTickLag}, {rent}),
                            EndInOrder(funds, {charges}, {rent, kTickLag})}) {
    if (other && other->at < end->at) end = {other->at, end->latest, other->by_rent};
  }
  return end;
}

}  // namespace shardwire::derive
