// A mail's text and its way to the server, by RFC 2045, 2047, 5321 and 5322, and docs/warnings.md.
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "outputs/far_end.h"
#include "outputs/mail/mailer.h"

namespace shardwire::mail {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Verdict = owed::Receipt::Verdict;

notify::Letter LetterOf(const std::string& subject, const std::string& opening) {
  return {.to = {.name = "aldric@example.org"}, .id = "1", .subject = subject, .opening = opening};
}

std::string MailOf(const notify::Letter& letter) {
  return MessageOf(letter, {"Þule, the \"Shard\"", "shard@example.com"}, owed::kSentAt);
}

std::string DecodedBody(const std::string& mail) {
  std::string text;
  for (std::size_t at = mail.find("\r\n\r\n") + 4; at < mail.size(); ++at) {
    if (mail[at] == '=') {
      const std::string code = mail.substr(at + 1, 2);
      if (code != "\r\n") text += static_cast<char>(std::stoi(code, nullptr, 16));
      at += 2;
    } else if (mail[at] != '\r') {
      text += mail[at];
    }
  }
  return text;
}

std::string DecodedSubject(const std::string& mail) {
  const std::size_t start = mail.find("Subject:") + 8;
  const std::string words = mail.substr(start, mail.find("\r\nMessage-ID") - start);
  std::string text;
  for (const absl::string_view word : absl::StrSplit(words, " =?UTF-8?B?", absl::SkipEmpty())) {
    std::string part;
    EXPECT_TRUE(absl::Base64Unescape(word.substr(0, word.find("?=")), &part));
    EXPECT_TRUE(simdjson::validate_utf8(part)) << "a word must hold whole characters";
    text += part;
  }
  return text;
}

TEST(MailText, AnyTextTravelsInShortAsciiLinesAndComesBackWhole) {
  std::string text = "=?";
  for (int length = 0; length < 30; ++length) {
    text += std::array{"剣=", "þ ", "🗡.", "=41"}.at(length % 4);
    const std::string opening = Cat(text, " \n.\n", text, "\t");
    const std::string mail = MailOf(LetterOf(text + "!", opening));
    EXPECT_EQ(DecodedSubject(mail), text + "!");
    EXPECT_THAT(DecodedBody(mail), testing::StartsWith(opening));
    for (const absl::string_view line : absl::StrSplit(mail, "\r\n")) {
      EXPECT_LE(line.size(), 76U) << line;
      EXPECT_TRUE(std::ranges::all_of(line, absl::ascii_isprint)) << line;
      EXPECT_FALSE(Std(line).ends_with(' ')) << line;
    }
  }
}

TEST(MailText, ASubjectAddsNoHeader) {
  EXPECT_THAT(MailOf(LetterOf("Hail\r\nBcc: x", "")), Not(HasSubstr("\nBcc")));
}

TEST(MailText, GivesTimesInUtc) {
  notify::Letter letter = LetterOf("Hail", "");
  letter.warnings = {{.text = "It falls.", .due_at = owed::kSentAt + std::chrono::hours(15)}};
  const std::string mail = MailOf(letter);
  EXPECT_THAT(mail, HasSubstr("Date: Sat, 05 Sep 2026 06:10:02 +0000\r\n"));
  EXPECT_THAT(DecodedBody(mail), AllOf(HasSubstr("It falls."), HasSubstr("15 hours"),
                                       HasSubstr("Saturday, 5 September 2026, 21:10 UTC")));
}

TEST(MailSettings, ABadOneIsNamedAndNoPasswordIsQuoted) {
  const auto refusal = [](const config::Settings::Mail& settings) {
    return Mailer::From(settings).status().ToString();
  };
  EXPECT_THAT(refusal({"https://example.org", "a@example.org"}), HasSubstr("mail.url"));
  EXPECT_THAT(refusal({"smtp://a:hunter2@example.org", "a@example.org"}),
              AllOf(HasSubstr("mail.url"), Not(HasSubstr("hunter2"))));
  for (const char* from : {"", "<", "Shard <>", "Shard <a@example.org", "a\r\nb <a@example.org>"})
    EXPECT_THAT(refusal({"smtp://example.org", from}), HasSubstr("mail.from")) << from;
}

class Smtp : public testing::Test {
 protected:
  // The server agrees to all before the command `last`, and gives that one `reply`.
  owed::Receipt Send(std::string_view last, const std::string& reply) {
    const auto mailer = Mailer::From({server_.Url("smtp"), "shard@example.com"}).value();
    return server_.Receive(*mailer, LetterOf("Hail", "one\n.\ntwo"), [&] {
      server_.Accept();
      server_.Say("220 ready\r\n");
      for (const std::string_view step : {"EHLO", "MAIL", "RCPT", "DATA", "."}) {
        heard_ += server_.ReadThrough(step == "." ? "\r\n.\r\n" : "\r\n");
        if (step == last) break;
        server_.Say(step == "DATA" ? "354 go on\r\n" : "250 fine\r\n");
      }
      server_.Say(reply);
    });
  }

  owed::FarEnd server_;
  std::string heard_;
};

TEST_F(Smtp, ALoneDotDoesNotEndTheMail) {
  EXPECT_EQ(Send(".", "250 taken\r\n").verdict, Verdict::kDelivered);
  EXPECT_THAT(heard_, AllOf(HasSubstr("MAIL FROM:<shard@example.com>\r\n"),
                            HasSubstr("RCPT TO:<aldric@example.org>\r\n"),
                            HasSubstr("\r\none\r\n..\r\ntwo\r\n")));
}

TEST_F(Smtp, OnlyAMissingMailboxEndsASubscription) {
  for (const char* status : {"5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10"}) {
    const owed::Receipt receipt = Send("RCPT", Cat("550 ", status, " no aldric@example.org\r\n"));
    EXPECT_EQ(receipt.verdict, Verdict::kNobody) << status;
    EXPECT_THAT(receipt.why, AllOf(HasSubstr(status), Not(HasSubstr("aldric"))));
  }
  for (const char* reply : {"550 no\r\n", "552 5.2.2 full\r\n", "450 4.1.1 later\r\n",
                            "550 5.1.11 other\r\n", "550 5.1.1 no shard@example.com\r\n"})
    EXPECT_EQ(Send("RCPT", reply).verdict, Verdict::kLater) << reply;
  EXPECT_EQ(Send("MAIL", "550 5.1.1 no\r\n").verdict, Verdict::kLater);
}

TEST_F(Smtp, AMailThatIsNotConfirmedIsTriedAgain) {
  EXPECT_EQ(Send(".", "451 4.3.0 later\r\n").verdict, Verdict::kLater);
  EXPECT_EQ(Send(".", "25").verdict, Verdict::kLater);
}

}  // namespace
}  // namespace shardwire::mail
