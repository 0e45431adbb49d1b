#include "base/instant.h"

#include <array>

#include "absl/strings/ascii.h"

namespace shardwire {
namespace {

using std::chrono::days;
using std::chrono::hours;
using std::chrono::minutes;
using std::chrono::seconds;

// In a shape, 0 stands for any digit and T for the date's separator.
[[gnu::always_inline]] inline bool StartsWithShape(std::string_view text, std::string_view shape) {
  if (text.size() < shape.size()) return false;
  bool fits = true;
#pragma GCC unroll 20
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const char c = text[i];
    fits &= shape[i] == '0'   ? absl::ascii_isdigit(c)
            : shape[i] == 'T' ? c == 'T' || c == 't' || c == ' '
                              : c == shape[i];
  }
  return fits;
}

int TwoDigits(std::string_view text, std::size_t at) {
  return (text[at] - '0') * 10 + (text[at + 1] - '0');
}

Millis TakeFraction(std::string_view& rest) {
  if (!StartsWithShape(rest, ".0")) return Millis(0);
  rest.remove_prefix(1);
  int millis = 0;
  for (int weight = 100; !rest.empty() && absl::ascii_isdigit(rest.front()); weight /= 10) {
    millis += (rest.front() - '0') * weight;
    rest.remove_prefix(1);
  }
  return Millis(millis);
}

inline absl::StatusOr<minutes> ParseOffset(std::string_view text) {
  if (text == "Z" || text == "z") return minutes(0);
  if (text.empty()) return absl::InvalidArgumentError("has no UTC offset; end it with Z");
  const bool west = text.front() == '-';
  if (text.size() != 6 || !StartsWithShape(text, west ? "-00:00" : "+00:00") ||
      TwoDigits(text, 1) > 23 || TwoDigits(text, 4) > 59) {
    return absl::InvalidArgumentError("must end with Z or with an offset such as +02:00");
  }
  const minutes offset = hours(TwoDigits(text, 1)) + minutes(TwoDigits(text, 4));
  return west ? -offset : offset;
}

}  // namespace

absl::StatusOr<Instant> ParseInstant(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00";
  if (!StartsWithShape(text, kShape)) {
    return absl::InvalidArgumentError("is not an RFC 3339 instant, such as 2026-09-01T06:00:00Z");
  }
  const std::chrono::year_month_day date =
      std::chrono::year(TwoDigits(text, 0) * 100 + TwoDigits(text, 2)) / TwoDigits(text, 5) /
      TwoDigits(text, 8);
  if (!date.ok()) return absl::InvalidArgumentError("names a day that does not exist");

  std::string_view rest = text.substr(kShape.size());
  const Millis fraction = TakeFraction(rest);
  const absl::StatusOr<minutes> offset = ParseOffset(rest);
  if (!offset.ok()) return offset.status();

  const hours hour(TwoDigits(text, 11));
  const minutes minute(TwoDigits(text, 14));
  const seconds second(TwoDigits(text, 17));
  const minutes utc_minute = hour + minute - *offset;
  const bool may_leap = (utc_minute + minutes(1)) % days(1) == minutes(0);
  if (hour > hours(23) || minute > minutes(59) || second > seconds(may_leap ? 60 : 59)) {
    return absl::InvalidArgumentError("names a time of day that does not exist");
  }
  return std::chrono::sys_days(date) + utc_minute + second + fraction;
}

// By hand because it runs twice a frame, and absl::FormatTime costs as much as parsing one.
void AppendInstant(std::string& out, Instant at) {
  const auto day = std::chrono::floor<days>(at);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss time(at - day);
  std::array text = std::to_array("0000-00-00T00:00:00.000Z");
  const auto put = [&text](std::size_t first, unsigned below_100) {
    text[first] = static_cast<char>('0' + below_100 / 10);
    text[first + 1] = static_cast<char>('0' + below_100 % 10);
  };
  const auto year = static_cast<unsigned>(static_cast<int>(date.year()));
  const auto millis = static_cast<unsigned>(time.subseconds().count());
  put(0, year / 100);
  put(2, year % 100);
  put(5, static_cast<unsigned>(date.month()));
  put(8, static_cast<unsigned>(date.day()));
  put(11, time.hours().count());
  put(14, time.minutes().count());
  put(17, time.seconds().count());
  put(20, millis / 10);
  put(21, millis % 100);
  out.append(text.data(), text.size() - 1);
}

std::string FormatInstant(Instant at) {
  std::string text;
  AppendInstant(text, at);
  return text;
}

}  // namespace shardwire
