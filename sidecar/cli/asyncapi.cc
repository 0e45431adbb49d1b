#include "api/asyncapi.h"

#include <iostream>
#include <memory>

#include "base/status.h"
#include "cli/command.h"
#include "cli/settings_flags.h"

namespace shardwire::cli {
namespace {

absl::StatusOr<Outcome> PrintAsyncApi(const SettingsFlags& flags) {
  SW_ASSIGN(const config::Settings settings, flags.Load());
  SW_ASSIGN(const auto catalog, catalog::Catalog::Load(settings));
  SW_ASSIGN(const std::string document, api::AsyncApi(catalog, settings.kafka));
  std::cout << document;
  return Outcome::kFine;
}

}  // namespace

Command AsyncApiCommand() {
  const auto flags = std::make_shared<SettingsFlags>();
  Command command{.name = "asyncapi",
                  .summary = "Print an AsyncAPI 3 document for the Kafka topics.",
                  .run = [flags] { return PrintAsyncApi(*flags); }};
  flags->AddTo(command, {"--overlay", "--topic-prefix", "--brokers"});
  return command;
}

}  // namespace shardwire::cli
