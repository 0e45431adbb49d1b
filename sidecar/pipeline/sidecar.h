#pragma once

#include <functional>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "config/settings.h"
#include "http/message.h"
#include "pipeline/ways.h"

namespace shardwire::pipeline {

struct Listening {
  Address link;
  Address http;
};

// Runs the whole sidecar until `stop_requested`, or until the store proves damaged. `mail`
// takes the place of a mail server.
absl::Status RunSidecar(
    const config::Settings& settings, absl::FunctionRef<bool()> stop_requested,
    absl::FunctionRef<void(const Listening&)> on_ready = [](const Listening&) {},
    WayToPlayers mail = nullptr);

// Runs a stopped sidecar's folder with no sockets, for as long as `client` takes, and answers the
// client as an admin. absl::AlreadyExistsError: a sidecar is running there.
using Ask = std::function<absl::StatusOr<http::Response>(http::Request)>;
absl::Status ServeFolder(config::Settings settings, absl::FunctionRef<void(const Ask&)> client);

}  // namespace shardwire::pipeline
