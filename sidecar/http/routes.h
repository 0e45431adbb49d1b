#pragma once

#include "http/backend.h"
#include "http/server.h"
#include "http/tokens.h"

namespace shardwire::http {

// The routes of docs/http.md. `backend` outlives the handler.
Handler MakeRoutes(Backend& backend, Tokens tokens);

}  // namespace shardwire::http
