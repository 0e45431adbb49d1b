// What the sidecar publishes, described for a website's tools.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "catalog/catalog.h"
#include "config/settings.h"

namespace shardwire::api {

// An AsyncAPI 3 document for the Kafka topics, as one line of JSON.
absl::StatusOr<std::string> AsyncApi(const catalog::Catalog& catalog,
                                     const config::Settings::Kafka& kafka);

// That document, each schema and an index of the schemas, by HTTP path.
absl::StatusOr<std::map<std::string, std::string, std::less<>>> ContractDocuments(
    const catalog::Catalog& catalog, const config::Settings::Kafka& kafka);

}  // namespace shardwire::api
