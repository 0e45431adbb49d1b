// When a house collapses, where that can be known.
#include "base/text.h"
#include "derive/derivation.h"

namespace shardwire::derive {
namespace {

// Empty where the collapse can be known.
std::string_view WhyUnknowable(const Fields& frame, bool dynamic) {
  const std::string_view stage = frame.Text("stage");
  const std::string_view type = frame.Text("decayType");
  if (stage == "Ageless" || type == "Ageless" || type == "AutoRefresh") {
    return "this house does not decay";
  }
  if (stage == "DemolitionPending" || frame.Bool("demolitionHeld").value_or(false)) {
    return "demolition is held, with no end known";
  }
  if (dynamic && stage != "IDOC") return "under dynamic decay it is known at IDOC only";
  return {};
}

std::optional<Instant> EndOfDecayPeriod(const Fields& frame, const Fields& schedule) {
  const auto refreshed = frame.Time("lastRefreshed");
  const std::int64_t period = schedule.Integer("decayPeriodSec").value_or(0);
  if (!refreshed || period <= 0) return std::nullopt;
  return AddSeconds(*refreshed, 1, period);
}

}  // namespace

void DeriveHouse(const Fields& frame, Derivation& out) {
  out.derived.condemn_at = frame.Time("condemnAt");
  const Fields schedule = frame.Object("schedule");
  const auto dynamic = schedule.Bool("dynamicDecay");
  if (!dynamic) {
    if (schedule && WhyUnknowable(frame, false).empty())
      out.NeedForDate(schedule, "/schedule", {"dynamicDecay"});
    return;
  }

  constexpr const char* kSentAt = "/schedule/estimatedCollapse";
  const auto sent = schedule.Time("estimatedCollapse");
  if (const std::string_view why = WhyUnknowable(frame, *dynamic); !why.empty()) {
    if (sent) out.Remove("collapse-guess", kSentAt, Cat("is a guess, and was removed: ", why));
    return;
  }
  const auto worked_out = *dynamic ? schedule.Time("nextStage") : EndOfDecayPeriod(frame, schedule);
  if (!sent && !worked_out && frame.Text("stage") != "Collapsed") {
    out.NeedForDate(schedule, "/schedule", {*dynamic ? "nextStage" : "decayPeriodSec"});
    if (!*dynamic) out.NeedForDate(frame, "", {"lastRefreshed"});
  }
  if (sent && worked_out && Disagree(*sent, *worked_out)) {
    out.Warn("collapse-disagrees", kSentAt,
             *dynamic ? "is not nextStage" : "is not lastRefreshed + decayPeriodSec");
  }
  if (sent || worked_out != kBeyondCalendar) out.derived.collapse_at = sent ? sent : worked_out;
}

}  // namespace shardwire::derive
