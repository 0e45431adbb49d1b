#include "event/derived.h"

namespace shardwire {

Derived Derived::Read(const Fields& fields) {
  return {.acct = std::string(fields.Text("acct")),
          .dismissal_at = fields.Time("dismissalAt"),
          .collapse_at = fields.Time("collapseAt"),
          .condemn_at = fields.Time("condemnAt"),
          .verdict = fields.Text("verdict"),
          .complete = fields.Bool("complete"),
          .probe = fields.Bool("probe")};
}

std::optional<Instant> Derived::DateNamed(std::string_view name) const {
  if (name == "dismissalAt") return dismissal_at;
  if (name == "collapseAt") return collapse_at;
  return name == "condemnAt" ? condemn_at : std::nullopt;
}

void Derived::Write(JsonWriter& json) const {
  json.BeginObject("derived")
      .FieldUnlessEmpty("acct", acct)
      .Field("exempt", exempt)
      .Field("periodsRemaining", periods_remaining)
      .Field("dismissalAt", dismissal_at)
      .FieldUnlessEmpty("dismissalCause", dismissal_cause)
      .Field("collapseAt", collapse_at)
      .Field("condemnAt", condemn_at)
      .Field("houseAtRisk", house_at_risk)
      .FieldUnlessEmpty("verdict", verdict)
      .Field("complete", complete)
      .Field("probe", probe);
  if (!warnings.empty()) {
    json.BeginArray("warnings");
    for (const std::string_view code : warnings) json.Value(code);
    json.EndArray();
  }
  json.EndObject();
}

}  // namespace shardwire
