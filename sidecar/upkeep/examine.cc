#include "upkeep/examine.h"

#include "catalog/catalog.h"
#include "os/clock.h"
#include "upkeep/checkpointer.h"

namespace shardwire::upkeep {

Examination Examine(store::Reader& reader, const AlertSettings& settings) {
  Examination found;
  const auto report = [&found](const absl::Status& status) {
    if (!status.ok()) found.faults.emplace_back(status.message());
  };
  const absl::Status ended = reader.AtOneMoment([&] {
    reader.Salvage([&found](const Record&) { return ++found.events > 0; }, report);
    watch::State state(settings, catalog::Catalog::Load({})->things());
    if (found.faults.empty()) report(RestoreState(reader, state).status());
    found.past_loss = DescribeLoss(state.records(), Now());
  });
  if (found.faults.empty()) report(ended);
  return found;
}

std::string DescribeLoss(const watch::Records& records, Instant now) {
  if (!records.lost_at || now - *records.lost_at > std::chrono::days(7)) return {};
  return Cat("at ", FormatInstant(*records.lost_at), ", ", records.loss);
}

}  // namespace shardwire::upkeep
