// One webhook's settings, checked and with its secrets read. No message here quotes `url` or `key`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "config/overlay.h"
#include "config/settings.h"
#include "outputs/owed/way.h"

namespace shardwire::webhook {

struct Target {
  static absl::StatusOr<Target> From(const std::string& name,
                                     const config::Settings::Webhook& settings);

  owed::Wants Wants() const;
  // What is allowed, but is probably not what the operator meant.
  std::vector<std::string> Cautions(const config::Overlay& overlay) const;
  // For text from the receiver, which may repeat what it was sent.
  std::string WithoutSecrets(std::string text) const;

  std::string name;
  std::string url;
  std::string key;  // Signs the posts. Empty for Discord.
  bool discord = false;
  bool plain_json = false;
  bool is_public = false;  // A Discord channel that players read.
  bool is_local = false;
  std::vector<std::string> types;  // Empty for the default.
};

}  // namespace shardwire::webhook
