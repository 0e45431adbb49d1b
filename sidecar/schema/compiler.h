#pragma once

#include <deque>

#include "absl/status/status.h"
#include "schema/node.h"

namespace shardwire::schema {

// Fills `nodes`, the root first. They point into `document`, and at one another.
absl::Status CompileDocument(Element document, std::deque<Node>& nodes);

}  // namespace shardwire::schema
