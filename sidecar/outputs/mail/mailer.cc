#include "outputs/mail/mailer.h"

#include "base/status.h"
#include "config/secret_value.h"
#include "os/clock.h"
#include "transfer/url.h"

namespace shardwire::mail {
namespace {

// Providers count logins, so a burst shares one. They drop a connection that idles.
constexpr std::chrono::seconds kKeptIdleFor(5);

std::size_t Discard(char* /*bytes*/, std::size_t /*one*/, std::size_t size, void* /*self*/) {
  return size;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Mailer>> Mailer::From(const config::Settings::Mail& settings) {
  auto mailer = std::make_unique<Mailer>();
  transfer::Url url(settings.url);
  const std::string scheme = url.Part(CURLUPART_SCHEME);
  if (scheme != "smtp" && scheme != "smtps")
    return Invalid("mail.url: must be smtps://HOST or smtp://HOST, with :PORT where needed");
  if (!url.Part(CURLUPART_USER).empty())
    return Invalid("mail.url: must hold no login; put that in mail.user and mail.password");
  mailer->is_local_ = url.is_local();
  mailer->user_ = settings.user;
  // Port 25 is for mail between servers, and most homes cannot reach it.
  if (scheme == "smtp" && url.Part(CURLUPART_PORT).empty() && !settings.user.empty() &&
      !mailer->is_local_)
    url.Set(CURLUPART_PORT, "587");
  mailer->url_ = url.Part(CURLUPART_URL);
  const std::optional<Sender> from = Sender::Of(settings);
  if (!from)
    return Invalid("mail.from: must be such as shard@example.org, or My Shard <shard@example.org>");
  mailer->from_ = *from;
  const absl::StatusOr<std::string> password = config::ResolveSecret(settings.password);
  SW_TRY(Within("mail.password", password.status()));
  if (password->empty() != settings.user.empty())
    return Invalid("mail.user and mail.password: give both, or neither");
  mailer->password_ = *password;
  return mailer;
}

owed::Terms Mailer::Terms() const {
  return {.title = "mail",
          .address_hash = owed::HashOfAddress(Cat(url_, " ", user_)),
          .cure =
              "`shardwire notify test mail ADDRESS` shows the server's answer; all is tried "
              "again by itself"};
}

std::size_t Mailer::OnRead(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
  std::string& unsent = static_cast<Mailer*>(self)->unsent_;
  const std::size_t given = unsent.copy(bytes, size);
  unsent.erase(0, given);
  return given;
}

int Mailer::OnLine(CURL* /*easy*/, curl_infotype type, char* bytes, std::size_t size, void* self) {
  Exchange& exchange = static_cast<Mailer*>(self)->exchange_;
  if (type == CURLINFO_HEADER_OUT) exchange.OnCommand({bytes, size});
  if (type == CURLINFO_HEADER_IN) exchange.OnReply({bytes, size});
  return 0;
}

void Mailer::Connect() {
  transfer::Transfer& transfer = transfer_.emplace();
  transfer.Set(CURLOPT_CONNECTTIMEOUT, 30L);
  // Giving up while the server thinks about a mail would send that mail twice.
  transfer.Set(CURLOPT_TIMEOUT, 120L);
  transfer.Set(CURLOPT_USE_SSL, long{is_local_ ? CURLUSESSL_TRY : CURLUSESSL_ALL});
  // This machine's own relay has a certificate of its own making, and is told no secret.
  if (is_local_ && user_.empty() && url_.starts_with("smtp:")) {
    transfer.Set(CURLOPT_SSL_VERIFYPEER, 0L);
    transfer.Set(CURLOPT_SSL_VERIFYHOST, 0L);
  }
  if (!user_.empty()) {
    transfer.Set(CURLOPT_USERNAME, user_.c_str());
    transfer.Set(CURLOPT_PASSWORD, password_.c_str());
  }
  transfer.Set(CURLOPT_MAIL_FROM, Cat("<", from_.mailbox, ">").c_str());
  transfer.Set(CURLOPT_READFUNCTION, &OnRead);
  transfer.Set(CURLOPT_READDATA, this);
  transfer.Set(CURLOPT_WRITEFUNCTION, &Discard);
  // Only this shows which command a refusal answers.
  transfer.Set(CURLOPT_DEBUGFUNCTION, &OnLine);
  transfer.Set(CURLOPT_DEBUGDATA, this);
  transfer.Set(CURLOPT_VERBOSE, 1L);
}

std::optional<owed::Receipt> Mailer::Send(const notify::Letter& letter, Instant now) {
  if (!transfer_ || !transfer_->under_way()) {
    if (!transfer_ || Uptime() - used_at_ > kKeptIdleFor) Connect();
    exchange_ = {};
    std::vector<std::string> recipients;
    if (!letter.is_check()) {
      recipients.push_back(Cat("<", letter.to.name, ">"));
      unsent_ = MessageOf(letter, from_, now);
    }
    transfer_->SetList(CURLOPT_MAIL_RCPT, recipients);
    transfer_->Set(CURLOPT_UPLOAD, letter.is_check() ? 0L : 1L);
    const std::string first_step = Cat("MAIL FROM:<", from_.mailbox, ">");
    transfer_->Set(CURLOPT_CUSTOMREQUEST, letter.is_check() ? first_step.c_str() : nullptr);
    transfer_->Begin(url_);
  }
  const std::optional<CURLcode> code = transfer_->Await();
  if (!code) return std::nullopt;
  used_at_ = Uptime();
  const owed::Receipt receipt = JudgeExchange(*code, exchange_, from_.mailbox, letter.to.name);
  if (*code != CURLE_OK || letter.is_check()) transfer_.reset();
  return receipt;
}

}  // namespace shardwire::mail
