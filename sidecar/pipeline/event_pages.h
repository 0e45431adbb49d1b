#pragma once

#include "config/overlay.h"
#include "http/backend.h"
#include "store/reader.h"

namespace shardwire::pipeline {

// One page of /v1/events, bounded in the bytes that it holds and in those that it reads.
absl::StatusOr<http::EventPage> ReadEventPage(store::Reader& reader, const config::Overlay& overlay,
                                              const http::EventQuery& query,
                                              absl::FunctionRef<void(std::string_view)> take);

}  // namespace shardwire::pipeline
