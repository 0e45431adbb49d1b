#pragma once

#include <map>
#include <string>

#include "http/backend.h"
#include "http/server.h"
#include "http/tokens.h"

namespace shardwire::http {

// JSON that never changes, by its path under /v1/.
using Documents = std::map<std::string, std::string, std::less<>>;

// The routes of docs/http.md. `backend` outlives the handler.
Handler MakeRoutes(Backend& backend, Tokens tokens, Documents documents = {});

}  // namespace shardwire::http
