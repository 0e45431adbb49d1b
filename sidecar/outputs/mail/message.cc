#include "outputs/mail/message.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"

namespace shardwire::mail {
namespace {

std::string InUtc(const char* format, Instant at) {
  return absl::FormatTime(format, absl::FromUnixMillis(ToUnixMillis(at)), absl::UTCTimeZone());
}

std::string DateInWords(Instant at) {
  return absl::StrReplaceAll(InUtc("%A, %e %B %Y, %H:%M UTC", at), {{"  ", " "}});
}

// RFC 2047. Each word holds whole characters, and has a line of its own.
std::string EncodedWords(std::string_view text) {
  constexpr std::size_t kBytesPerWord = 39;
  std::vector<std::string> words;
  while (!text.empty()) {
    const std::string part = ValidUtf8(text, kBytesPerWord);
    words.push_back(Cat("=?UTF-8?B?", absl::Base64Escape(part), "?="));
    text.remove_prefix(part.size());
  }
  return absl::StrJoin(words, "\r\n ");
}

bool IsPlainWords(std::string_view text, std::string_view signs) {
  return std::ranges::all_of(text, [signs](char letter) {
    return absl::ascii_isalnum(letter) || signs.find(letter) != std::string_view::npos;
  });
}

// RFC 2045.
std::string QuotedPrintable(std::string_view text) {
  constexpr std::size_t kWidth = 75;
  std::string coded;
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned char byte = text[i];
    const bool is_inner_space = byte == ' ' && i + 1 < text.size() && text[i + 1] != '\n';
    const std::string piece = byte == '\n' ? "\r\n"
                              : is_inner_space || (absl::ascii_isgraph(byte) && byte != '=')
                                  ? std::string(1, text[i])
                                  : absl::StrFormat("=%02X", byte);
    if (byte != '\n' && coded.size() - line_start + piece.size() > kWidth)
      line_start = coded.append("=\r\n").size();
    coded += piece;
    if (byte == '\n') line_start = coded.size();
  }
  return coded;
}

std::string Escaped(std::string_view mailbox) {
  std::string escaped;
  for (const char letter : mailbox) {
    escaped += IsPlainWords({&letter, 1}, "@.-_+") ? std::string(1, letter)
                                                   : absl::StrFormat("%%%02X", letter);
  }
  return escaped;
}

}  // namespace

std::optional<Sender> Sender::Of(const config::Settings::Mail& settings) {
  absl::string_view mailbox =
      absl::StripAsciiWhitespace(settings.from.empty() ? settings.user : settings.from);
  absl::string_view name;
  if (const std::size_t open = mailbox.rfind('<');
      open != absl::string_view::npos && absl::ConsumeSuffix(&mailbox, ">")) {
    name = absl::StripAsciiWhitespace(mailbox.substr(0, open));
    if (absl::ConsumePrefix(&name, "\"")) absl::ConsumeSuffix(&name, "\"");
    mailbox.remove_prefix(open + 1);
  }
  if (!notify::IsMailbox(Std(mailbox)) || HasUnprintable(Std(name)) || name.size() > 200)
    return std::nullopt;
  return Sender{std::string(name), std::string(mailbox)};
}

std::string BodyOf(const notify::Letter& letter, Instant now) {
  std::string body = letter.opening + "\n\n";
  for (const notify::Warning& warning : letter.warnings)
    body += Cat("* ", warning.text, WhenOf(warning, now, DateInWords), "\n\n");
  if (letter.more > 0) body += Cat("There are ", letter.more, " more.\n\n");
  if (std::ranges::any_of(letter.warnings, [now](const notify::Warning& warning) {
        return std::max(warning.due_at, warning.reclaim_by) > now;
      }))
    body += Cat("The time left is counted from ", DateInWords(now), ".\n\n");
  return body + letter.closing + "\n";
}

std::string MessageOf(const notify::Letter& letter, const Sender& from, Instant now) {
  const std::string subject = ValidUtf8(OnOneLine(letter.subject), 400);
  const std::string name = from.name.empty()                ? ""
                           : IsPlainWords(from.name, " -'") ? from.name + " "
                                                            : EncodedWords(from.name) + "\r\n ";
  const std::vector<std::string> lines = {
      "Date: " + InUtc("%a, %d %b %Y %H:%M:%S +0000", now),
      Cat("From: ", name, "<", from.mailbox, ">"),
      Cat("To: <", letter.to.name, ">"),
      "Subject: " + (IsPlainWords(subject, " .,:'()-_") ? subject : EncodedWords(subject)),
      Cat("Message-ID: <", letter.id, ".shardwire", from.mailbox.substr(from.mailbox.find('@')),
          ">"),
      Cat("List-Unsubscribe: <mailto:", Escaped(from.mailbox), "?subject=unsubscribe>"),
      "Auto-Submitted: auto-generated",
      "MIME-Version: 1.0",
      "Content-Type: text/plain; charset=UTF-8",
      "Content-Transfer-Encoding: quoted-printable",
      "",
      QuotedPrintable(BodyOf(letter, now))};
  return absl::StrJoin(lines, "\r\n");
}

}  // namespace shardwire::mail
