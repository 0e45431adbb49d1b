// POST /v1/links.
#include <openssl/sha.h>

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "api/call.h"
#include "base/status.h"
#include "http/query.h"
#include "json/fields.h"
#include "os/clock.h"

namespace shardwire::api {
namespace {

constexpr std::size_t kMaxClientBytes = 256;

std::string HashOfCode(std::string_view typed) {
  // A code that is copied from a page may have its hard spaces and dashes.
  const std::string code = absl::AsciiStrToUpper(absl::StrReplaceAll(
      Absl(typed),
      {{"-", ""}, {" ", ""}, {"\t", ""}, {"\r", ""}, {"\n", ""}, {"\u00A0", ""}, {"\u2013", ""}}));
  std::array<char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(code.data()), code.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString({digest.data(), digest.size()});
}

}  // namespace

Answer RedeemLink(const Call& call) {
  SW_TRY(http::ParseQuery(call.query, {}).status());
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  const bool parsed = parser.parse(call.request.body).get(root) == simdjson::SUCCESS;
  const Fields body = parsed ? Fields(root) : Fields();
  if (!body.String("code"))
    return Invalid(R"(send a JSON object such as {"code":"ABCD-EFGH-JKMN"})");
  const std::string client = body.Has("client") ? simdjson::minify(*body.Find("client")) : "";
  if (client.size() > kMaxClientBytes) return Invalid("client is over ", kMaxClientBytes, " bytes");

  // The turn is taken first, so that guesses which come together are all counted.
  const Millis wait = call.guards.wrong_codes.Take(client, Uptime());
  const bool has_turn = wait <= Millis(0);
  // All who are not named share one count, so it must not stop a right code.
  if (!has_turn && !client.empty()) return TooManyRequests(wait, "too many wrong codes");
  const absl::StatusOr<watch::LinkedAccount> link =
      call.backend.RedeemLink(HashOfCode(body.Text("code")));
  const bool is_wrong = absl::IsNotFound(link.status());
  if (is_wrong && !has_turn) return TooManyRequests(wait, "too many wrong codes");
  if (!is_wrong && has_turn) call.guards.wrong_codes.GiveBack(client);
  SW_TRY(link.status());
  return JsonObject([&](JsonWriter& json) {
    json.Field("shard", link->shard).Field("acct", link->acct).Field("acctCreated", link->created);
  });
}

}  // namespace shardwire::api
