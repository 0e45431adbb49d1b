#include "outputs/webhook/target.h"

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "config/secret_value.h"
#include "event/own_kinds.h"
#include "transfer/url.h"

namespace shardwire::webhook {
namespace {

absl::Status ReadUrl(const std::string& value, Target& target) {
  SW_ASSIGN(const std::string text, config::ResolveWord(value));
  transfer::Url url(text);
  if (!url.is_web()) return Invalid("must be an address that starts with https:// or http://");
  target.is_local = url.is_local();
  if (target.discord) {
    // The address that Discord hands out has no version, and so means a deprecated one. Without
    // `wait`, a message that was not saved gives no error.
    url.Set(CURLUPART_PATH, absl::StrReplaceAll(url.Part(CURLUPART_PATH),
                                                {{"/api/webhooks/", "/api/v10/webhooks/"}}));
    if (!absl::StrContains(url.Part(CURLUPART_QUERY), "wait="))
      url.Set(CURLUPART_QUERY, "wait=true", CURLU_APPENDQUERY);
  }
  target.url = url.Part(CURLUPART_URL);
  return absl::OkStatus();
}

absl::Status ReadKey(const std::string& value, Target& target) {
  constexpr std::string_view kPrefix = "whsec_";
  constexpr std::size_t kLeastKeyBytes = 16;
  SW_ASSIGN(const std::string secret, config::ResolveWord(value));
  if (secret.starts_with(kPrefix) &&
      absl::Base64Unescape(secret.substr(kPrefix.size()), &target.key) &&
      target.key.size() >= kLeastKeyBytes) {
    return absl::OkStatus();
  }
  return Invalid(
      "must be whsec_ and then 32 or 64 random letters and digits, or other base64 of "
      "at least 16 bytes",
      secret.empty() ? "; for a Discord channel, set format = \"discord\" instead" : "");
}

}  // namespace

absl::StatusOr<Target> Target::From(const std::string& name,
                                    const config::Settings::Webhook& settings) {
  const bool discord = settings.format == config::Settings::Webhook::Format::kDiscord;
  Target target{.name = name,
                .discord = discord,
                .plain_json = settings.format == config::Settings::Webhook::Format::kJson,
                .is_public = discord && !settings.is_private,
                .types = settings.types};
  SW_TRY(Within(Cat("webhooks.", name, ".url"), ReadUrl(settings.url, target)));
  if (!discord) SW_TRY(Within(Cat("webhooks.", name, ".secret"), ReadKey(settings.secret, target)));
  return target;
}

owed::Wants Target::Wants() const {
  if (is_public) return {.outages = true, .for_people = true};
  if (!types.empty()) return {.types = types, .for_people = discord};
  return {.types = {Cat(kAccountNotice.name), Cat(kAccountRemoved), Cat(kAccountErased.name)},
          .outages = discord,
          .for_people = discord};
}

std::vector<std::string> Target::Cautions(const config::Overlay& overlay) const {
  std::vector<std::string> cautions;
  if (!is_local && url.starts_with("http://"))
    cautions.emplace_back("its url is http://, so others on the way can read the posts");
  if (is_public && !types.empty())
    cautions.emplace_back("it takes only shard-down, whatever its types, unless private = true");
  for (const std::string& type : types) {
    if (!IsOwnKind(type) && !overlay.kinds.contains(type))
      cautions.push_back(Cat("\"", type, "\" in its types is not a kind that the sidecar knows"));
  }
  return cautions;
}

std::string Target::WithoutSecrets(std::string text) const {
  constexpr std::size_t kShortestSecret = 8;
  std::vector<std::string> secrets = absl::StrSplit(url, absl::ByAnyChar("/?&=:@#"));
  secrets.push_back(absl::Base64Escape(key));
  for (const std::string& secret : secrets) {
    if (secret.size() >= kShortestSecret) absl::StrReplaceAll({{secret, "[hidden]"}}, &text);
  }
  return text;
}

}  // namespace shardwire::webhook
