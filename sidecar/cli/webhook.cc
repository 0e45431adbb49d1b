// shardwire webhook test: posts a sample by itself, so the sidecar need not be running.
#include <iostream>
#include <memory>

#include "base/limits.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/settings_flags.h"
#include "config/toml_file.h"
#include "os/secret.h"
#include "outputs/webhook/poster.h"

namespace shardwire::cli {
namespace {

absl::StatusOr<Outcome> TestWebhook(const SettingsFlags& flags, const std::string& name) {
  SW_ASSIGN(const config::Settings settings, flags.Load());
  if (settings.webhooks.empty())
    return Invalid("these settings have no [webhooks.NAME] table; name the file with --config");
  if (!settings.webhooks.contains(name)) {
    std::vector<std::string_view> names;
    names.reserve(settings.webhooks.size());
    for (const auto& [known, unused] : settings.webhooks) names.push_back(known);
    return config::Unknown("webhook", name, names);
  }
  SW_ASSIGN(const auto target, webhook::Target::From(name, settings.webhooks.at(name)));
  constexpr auto kDelivered = owed::Receipt::Verdict::kDelivered;
  owed::Receipt receipt = webhook::Poster(target).SendSample();
  bool works = receipt.verdict == kDelivered;
  if (works && !target.discord) {
    webhook::Target forged = target;
    forged.key = RandomToken();
    works = webhook::Poster(forged).SendSample().verdict != kDelivered;
    receipt.why += works ? ", and refused a wrongly signed post"
                         : ", but it also accepted a wrongly signed post. It must check the "
                           "signature, and answer 401 where that is wrong";
  }
  std::cout << "webhook " << name << (works ? " works: " : " FAILED: ") << receipt.why << '\n';
  if (!receipt.answer.empty())
    std::cout << Printable(ValidUtf8(target.WithoutSecrets(receipt.answer), kKiB)) << '\n';
  return works ? Outcome::kFine : Outcome::kFindings;
}

}  // namespace

Command WebhookTestCommand() {
  const auto flags = std::make_shared<SettingsFlags>();
  const auto name = std::make_shared<std::string>();
  Command command{.name = "webhook test",
                  .summary = "Post a sample to a webhook, and show the answer.",
                  .flags = {{"NAME", "", "As in [webhooks.NAME].", name.get(), true}},
                  .run = [flags, name] { return TestWebhook(*flags, *name); }};
  flags->AddTo(command, {"--http", "--data-dir"});
  return command;
}

}  // namespace shardwire::cli
