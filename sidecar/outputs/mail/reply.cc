#include "outputs/mail/reply.h"

#include "absl/strings/match.h"
#include "base/limits.h"
#include "base/text.h"
#include "re2/re2.h"
#include "transfer/transfer.h"

namespace shardwire::mail {
namespace {

using Stage = Exchange::Stage;
using Receipt = owed::Receipt;

// Some servers say this of the sender too.
bool IsNoSuchMailbox(const Exchange& exchange, const std::string& status, const std::string& sender,
                     const std::string& recipient) {
  const std::string words = LowerCase(exchange.refusal);
  const bool blames_sender = absl::StrContains(words, "sender address") ||
                             (absl::StrContains(words, LowerCase(sender)) &&
                              !absl::StrContains(words, LowerCase(recipient)));
  return exchange.stage >= Stage::kRecipient && !blames_sender &&
         (status == "5.1.1" || status == "5.1.2" || status == "5.1.3" || status == "5.1.6" ||
          status == "5.1.10");
}

std::string CureWithNoReply(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
      return "check the host and the port in mail.url, and that the server is up";
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_OPERATION_TIMEDOUT:
      return "check mail.url: port 465 needs smtps://, and port 587 needs smtp://. Some hosts "
             "block "
             "mail ports until you ask them";
    case CURLE_PEER_FAILED_VERIFICATION:
      return "put the name that the certificate is for in mail.url, or name the file with its "
             "authority in SSL_CERT_FILE";
    default:
      return "";
  }
}

}  // namespace

void Exchange::OnCommand(std::string_view line) {
  is_over = is_over || line.starts_with("QUIT");
  if (is_over) return;
  refusal.clear();
  if (line.starts_with("EHLO")) stage = Stage::kLogin;
  if (line.starts_with("MAIL FROM")) stage = Stage::kSender;
  if (line.starts_with("RCPT TO")) stage = Stage::kRecipient;
  if (line.starts_with("DATA")) stage = Stage::kMessage;
}

void Exchange::OnReply(std::string_view line) {
  if (!is_over && refusal.size() < kKiB && (line.starts_with('4') || line.starts_with('5')))
    refusal += line.substr(0, kKiB);
}

Receipt JudgeExchange(CURLcode code, const Exchange& exchange, const std::string& sender,
                      const std::string& recipient) {
  if (code == CURLE_OK) return {.why = "the mail server took it"};
  // The server's own words may hold the address, so only its numbers are kept.
  static const RE2 kNumbers(R"(^(\d{3})[ -]*(?:([45]\.\d{1,3}\.\d{1,3})\b)?)");
  std::string number;
  std::string status;
  RE2::PartialMatch(exchange.refusal, kNumbers, &number, &status);
  const std::string numbers = Cat(" (", number, status.empty() ? "" : " ", status, ")");
  Receipt receipt{.verdict = Receipt::Verdict::kLater,
                  .fault = Receipt::Fault::kUnreachable,
                  .answer = exchange.refusal};
  if (code == CURLE_USE_SSL_FAILED) {
    receipt.why = "the mail server does not offer STARTTLS, so nothing was sent to it";
    receipt.cure = "use smtps://HOST, or the provider's port 587, in mail.url";
  } else if (code == CURLE_LOGIN_DENIED && !number.starts_with('4')) {
    receipt.why = Cat("the mail server refused our login", number.empty() ? "" : numbers);
    receipt.cure =
        "correct mail.user and mail.password, and restart the sidecar; many providers demand an "
        "\"app password\" here";
  } else if (number.empty()) {
    if (exchange.stage >= Stage::kRecipient) receipt.fault = Receipt::Fault::kNoAnswer;
    receipt.why = transfer::WhyNoAnswer(code, "the mail server");
    if (exchange.stage == Stage::kLogin) receipt.cure = CureWithNoReply(code);
  } else if (IsNoSuchMailbox(exchange, status, sender, recipient)) {
    receipt.verdict = Receipt::Verdict::kNobody;
    receipt.why = "the mail server says that there is no such mailbox" + numbers;
  } else if (number == "421" || status.ends_with(".4.5") || exchange.stage == Stage::kLogin) {
    if (exchange.stage >= Stage::kRecipient) receipt.fault = Receipt::Fault::kNoAnswer;
    receipt.why = "the mail server takes no mail now, or our quota is spent" + numbers;
    receipt.cure =
        "if it lasts, lower mail.per_hour to what your provider allows, or ask the "
        "provider; all is tried again by itself";
  } else if (exchange.stage == Stage::kSender) {
    receipt.why = "the mail server refused the sender" + numbers;
    receipt.cure =
        "give it a login, and an address of that login as mail.from; `shardwire notify "
        "test mail ADDRESS` shows its answer";
  } else {
    receipt.fault = Receipt::Fault::kRefused;
    receipt.why = "the mail server refused a mail" + numbers;
    receipt.cure =
        "if it refuses every mail, check that mail.from is an address of mail.user; `shardwire "
        "notify test mail ADDRESS` shows its answer";
  }
  return receipt;
}

}  // namespace shardwire::mail
