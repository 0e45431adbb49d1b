#include "outputs/webhook/reply.h"

#include "base/text.h"
#include "outputs/discord/manners.h"

namespace shardwire::webhook {
namespace {

// A host's bot check and a PHP error both look so.
bool IsPage(std::string_view body) {
  using namespace std::string_view_literals;
  // White space, and the bytes of the BOMs of UTF-8 and UTF-16.
  const std::size_t start = body.find_first_not_of(" \t\r\n\f\v\0\xEF\xBB\xBF\xFE\xFF"sv);
  return start != std::string_view::npos && body[start] == '<';
}

constexpr std::int64_t kForumNeedsThread = 220'001;

}  // namespace

owed::Receipt JudgeReply(int status, std::string_view body, bool from_discord) {
  using Receipt = owed::Receipt;
  Receipt receipt{.verdict = Receipt::Verdict::kLater,
                  .why = Cat("the receiver answered ", status)};
  if (status >= 200 && status < 300) {
    if (!IsPage(body)) return {.why = receipt.why};
    receipt.why += " with a web page, which is how a host's bot check or a PHP error looks";
  } else if (status == 410 || (from_discord && (status == 404 || status == 401))) {
    // Discord bans addresses that go on posting to a webhook that was deleted.
    receipt.verdict = Receipt::Verdict::kNever;
    receipt.why = Cat("turned off, since ", receipt.why,
                      ". To turn it on, change its url and restart the sidecar");
  } else if (status == 407) {
    receipt.fault = Receipt::Fault::kUnreachable;
    receipt.why =
        "the proxy answered 407; give it a user and password, as in "
        "https_proxy=http://USER:PASSWORD@HOST:PORT";
  } else if (status == 400 && from_discord && discord::ErrorIn(body) == kForumNeedsThread) {
    receipt.why +=
        ", since this is a forum channel; add ?thread_id= and the id of one of its posts to the "
        "url";
  } else if (status == 400 || status == 413 || status == 422) {
    receipt.fault = Receipt::Fault::kBadEvent;
  } else if (status == 401) {
    receipt.why += "; do both sides have the same secret?";
  } else if (status >= 300 && status < 400) {
    receipt.why += ", a redirect, which is not followed";
  } else if (!from_discord && (status == 403 || status == 406 || status == 415)) {
    receipt.why += "; if a web firewall is in the way, try format = \"json\"";
  }
  return receipt;
}

}  // namespace shardwire::webhook
