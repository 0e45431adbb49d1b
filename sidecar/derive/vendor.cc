// When a vendor is dismissed: at the first pay tick that it cannot afford, or when its lease ends.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "derive/derivation.h"
#include "derive/lease.h"

namespace shardwire::derive {
namespace {

void DropSchedule(const Fields& fees, Derivation& out) {
  const auto drop = [&out](std::string_view field) {
    out.Remove("exempt-with-schedule", Cat("/fees/", field),
               "was removed: an exempt vendor pays no fees");
  };
  if (fees.Has("periodsRemaining")) drop("periodsRemaining");
  if (fees.Time("dismissalAt")) drop("dismissalAt");
}

std::optional<std::int64_t> PeriodsRemaining(const Fields& fees, Derivation& out) {
  const auto sent = fees.Integer("periodsRemaining");
  const auto funds = fees.Integer("funds");
  const auto charge = fees.Integer("chargePerPeriod");
  if (!funds || !charge || *charge <= 0) return sent;
  const std::int64_t affordable = std::max<std::int64_t>(0, *funds / *charge);
  if (sent && *sent != affordable) {
    out.Warn("fees-disagree", "/fees/periodsRemaining", "is not funds divided by chargePerPeriod");
  }
  return sent.value_or(affordable);
}

std::optional<Instant> FirstUnpaidTick(const Fields& fees, std::optional<std::int64_t> periods) {
  const auto next_pay = fees.Time("nextPayAt");
  if (!next_pay || !periods || *periods < 0) return std::nullopt;
  if (fees.Integer("chargePerPeriod").value_or(1) <= 0) return std::nullopt;
  if (*periods == 0) return next_pay;
  const std::int64_t interval = fees.Integer("payIntervalSec").value_or(0);
  if (interval <= 0) return std::nullopt;
  return AddSeconds(*next_pay, *periods, interval);
}

std::optional<Instant> OutOfFundsAt(const Fields& fees, Derivation& out) {
  const auto sent = fees.Time("dismissalAt");
  const auto worked_out = FirstUnpaidTick(fees, out.derived.periods_remaining);
  // An emitter may give the lease's end as the date, and that says nothing of the funds.
  if (sent && sent == fees.Time("rentalEndsAt") && worked_out > sent) return std::nullopt;
  if (sent && worked_out && Disagree(*sent, *worked_out)) {
    out.Warn("fees-disagree", "/fees/dismissalAt",
             "is not nextPayAt + periodsRemaining * payIntervalSec");
  }
  if (sent) return sent;
  return worked_out == kBeyondCalendar ? std::nullopt : worked_out;
}

std::optional<Payments> RentOf(const Fields& fees) {
  const Fields rent = fees.Object("rent");
  const auto price = rent.Integer("price");
  const auto next_at = rent.Time("nextAt");
  const auto interval = rent.Integer("intervalSec");
  if (!next_at || price.value_or(-1) < 0 || interval.value_or(0) < 1) return std::nullopt;
  return Payments{*price, *next_at, *interval};
}

// A date from fees alone would be too late, so without every operand there is none.
void DeriveWithRent(const Fields& fees, const Payments& rent, Derivation& out) {
  const auto funds = fees.Integer("funds");
  const auto charge = fees.Integer("chargePerPeriod");
  const auto next_pay = fees.Time("nextPayAt");
  const auto interval = fees.Integer("payIntervalSec");
  std::optional<Payments> charges;
  if (charge > 0 && next_pay && interval > 0) charges = {*charge, *next_pay, *interval};
  const bool known = funds && charge && (charges || charge <= 0);
  const std::optional<LeaseEnd> end = known ? FirstUnpaid(*funds, charges, rent) : std::nullopt;
  const auto sent = fees.Time("dismissalAt");
  const bool agrees = end && (!sent || !Disagree(*sent, std::clamp(*sent, end->at, end->latest)));
  if (sent && known && !agrees)
    out.Warn("fees-disagree", "/fees/dismissalAt",
             "is not the first fee or rent that the funds cannot pay");
  if (sent || end) out.derived.dismissal_at = sent ? *sent : end->at;
  if (agrees) out.derived.dismissal_cause = end->by_rent ? "rental" : "fees";
}

void CheckOperands(const Fields& fees, Derivation& out) {
  if (fees.Time("dismissalAt")) return;
  const Fields rent = fees.Object("rent");
  const bool has_some = rent || fees.Has("funds") || fees.Has("chargePerPeriod") ||
                        fees.Has("periodsRemaining") || fees.Time("nextPayAt") ||
                        fees.Has("payIntervalSec");
  const bool is_free = fees.Integer("chargePerPeriod").value_or(1) <= 0;
  if (has_some && (rent || (!is_free && !fees.Has("periodsRemaining"))))
    out.NeedForDate(fees, "/fees", {"funds", "chargePerPeriod"});
  if (has_some && !is_free) out.NeedForDate(fees, "/fees", {"nextPayAt", "payIntervalSec"});
}

}  // namespace

void DeriveVendor(const Fields& frame, Derivation& out) {
  constexpr std::array<std::string_view, 4> kAtRisk = {"Greatly", "IDOC", "Collapsed",
                                                       "DemolitionPending"};
  if (std::ranges::count(kAtRisk, frame.Object("house").Text("stage")) > 0)
    out.derived.house_at_risk = true;
  const Fields fees = frame.Object("fees");
  if (!fees) return;
  Derived& derived = out.derived;
  derived.exempt = fees.Bool("exempt").value_or(false);
  if (*derived.exempt) return DropSchedule(fees, out);

  derived.periods_remaining = PeriodsRemaining(fees, out);
  if (const auto rent = RentOf(fees)) {
    DeriveWithRent(fees, *rent, out);
  } else if ((derived.dismissal_at = OutOfFundsAt(fees, out))) {
    derived.dismissal_cause = "fees";
  }
  if (!derived.dismissal_at || derived.periods_remaining == 0) CheckOperands(fees, out);
  const auto lease_end = fees.Time("rentalEndsAt");
  if (lease_end && (!derived.dismissal_at || lease_end < derived.dismissal_at)) {
    derived.dismissal_at = lease_end;
    derived.dismissal_cause = "rental";
  }
}

}  // namespace shardwire::derive
