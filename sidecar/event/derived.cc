#include "event/derived.h"

namespace shardwire {

void Derived::Write(JsonWriter& json) const {
  json.BeginObject("derived")
      .FieldUnlessEmpty("acct", acct)
      .Field("exempt", exempt)
      .Field("periodsRemaining", periods_remaining)
      .Field("dismissalAt", dismissal_at)
      .FieldUnlessEmpty("dismissalCause", dismissal_cause)
      .Field("collapseAt", collapse_at)
      .FieldUnlessEmpty("verdict", verdict);
  if (!warnings.empty()) {
    json.BeginArray("warnings");
    for (const std::string_view code : warnings) json.Value(code);
    json.EndArray();
  }
  json.EndObject();
}

}  // namespace shardwire
