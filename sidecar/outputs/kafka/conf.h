#pragma once

#include "absl/status/statusor.h"
#include "outputs/kafka/handles.h"
#include "outputs/kafka/options.h"

namespace shardwire::kafka {

bool IsIdempotent(const Options& options);

// Our settings with the operator's on top.
absl::StatusOr<Conf> ProducerConf(const Options& options, const Lessons& lessons);
absl::StatusOr<Conf> ConsumerConf(const Options& options);

absl::StatusOr<Client> MakeClient(rd_kafka_type_t type, Conf conf);

}  // namespace shardwire::kafka
