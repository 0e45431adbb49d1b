#pragma once

#include "api/backend.h"
#include "intake/loop.h"

namespace shardwire::api {

// The state runs ahead of the journal by the commit that is under way.
absl::Status AwaitStored(const watch::State& state, store::Reader& reader,
                         const intake::Loop& loop);

// Fails for a query by a topic that is not compacted.
absl::Status CheckTopic(const watch::StateQuery& query, const config::Overlay& overlay);

// One page of a state route, bounded in bytes. Its items are at least as new as its cursor, and
// show nothing that has yet to be synced.
absl::StatusOr<StatePage> ReadStatePage(const watch::State& state, store::Reader& reader,
                                        const watch::StateQuery& query, EventSink take,
                                        const intake::Loop& loop);

}  // namespace shardwire::api
