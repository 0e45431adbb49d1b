// When a vendor is dismissed: at the first pay tick that it cannot afford, or when its lease ends.
#include <algorithm>

#include "base/text.h"
#include "rules/derivation.h"

namespace shardwire::rules {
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

}  // namespace

void DeriveVendor(const Fields& frame, Derivation& out) {
  DeriveOwner(frame, out);
  const Fields fees = frame.Object("fees");
  if (!fees) return;
  Derived& derived = out.derived;
  derived.exempt = fees.Bool("exempt").value_or(false);
  if (*derived.exempt) return DropSchedule(fees, out);

  derived.periods_remaining = PeriodsRemaining(fees, out);
  const auto out_of_funds = OutOfFundsAt(fees, out);
  const auto lease_end = fees.Time("rentalEndsAt");
  if (lease_end && (!out_of_funds || *lease_end < *out_of_funds)) {
    derived.dismissal_at = lease_end;
    derived.dismissal_cause = "rental";
  } else if (out_of_funds) {
    derived.dismissal_at = out_of_funds;
    derived.dismissal_cause = "fees";
  }
}

}  // namespace shardwire::rules
