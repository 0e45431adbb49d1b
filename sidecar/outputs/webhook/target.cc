#include "outputs/webhook/target.h"

#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "config/secret_value.h"
#include "event/own_kinds.h"

namespace shardwire::webhook {
namespace {

absl::StatusOr<std::string> Resolved(const std::string& value) {
  SW_ASSIGN(const std::string text, config::ResolveSecret(value));
  return std::string(absl::StripAsciiWhitespace(text));
}

absl::Status ReadUrl(const std::string& value, Target& target) {
  SW_ASSIGN(target.url, Resolved(value));
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  const auto part = [&url](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(url.get(), which, &text, 0);
    std::string copy = text == nullptr ? "" : text;
    curl_free(text);
    return copy;
  };
  if (curl_url_set(url.get(), CURLUPART_URL, target.url.c_str(), 0) != CURLUE_OK ||
      (part(CURLUPART_SCHEME) != "https" && part(CURLUPART_SCHEME) != "http")) {
    return Invalid("must be an address that starts with https:// or http://");
  }
  const std::string host = absl::AsciiStrToLower(part(CURLUPART_HOST));
  target.is_local = host == "localhost" || host == "127.0.0.1" || host == "[::1]";
  if (target.discord) {
    // The address that Discord hands out has no version, and so means a deprecated one. Without
    // `wait`, a message that was not saved gives no error.
    const std::string path =
        absl::StrReplaceAll(part(CURLUPART_PATH), {{"/api/webhooks/", "/api/v10/webhooks/"}});
    curl_url_set(url.get(), CURLUPART_PATH, path.c_str(), 0);
    if (!absl::StrContains(part(CURLUPART_QUERY), "wait="))
      curl_url_set(url.get(), CURLUPART_QUERY, "wait=true", CURLU_APPENDQUERY);
  }
  target.url = part(CURLUPART_URL);
  return absl::OkStatus();
}

absl::Status ReadKey(const std::string& value, Target& target) {
  constexpr std::string_view kPrefix = "whsec_";
  constexpr std::size_t kLeastKeyBytes = 16;
  SW_ASSIGN(const std::string secret, Resolved(value));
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
