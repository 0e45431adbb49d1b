#include "cli/event_line.h"

#include <array>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "event/own_kinds.h"
#include "os/file.h"
#include "os/process.h"
#include "os/secret.h"

namespace shardwire::cli {
namespace {

constexpr std::size_t kMaxFactBytes = 600;

// A field of `data`, or of an object in it, with the words that go around its value.
struct Fact {
  std::string_view type_prefix;
  std::string_view object;
  std::string_view field;
  std::string_view before;
  std::string_view after;
};

// In the order shown. Dates and verdicts come from `derived`, never from what the shard claimed.
constexpr std::array kFacts{
    Fact{"house.", "", "name", "\"", "\""},
    Fact{"vendor.", "", "shopName", "\"", "\""},
    Fact{"boat.", "", "name", "\"", "\""},
    Fact{"", "derived", "acct", "owner "},
    Fact{"boat.", "", "sinksAt", "sinks "},
    Fact{"house.", "", "stage"},
    Fact{"house.", "derived", "collapseAt", "collapses "},
    Fact{"house.", "derived", "condemnAt", "condemned "},
    Fact{"vendor.", "fees", "funds", "", " gold"},
    Fact{"vendor.", "derived", "exempt", "exempt"},
    Fact{"vendor.", "derived", "periodsRemaining", "periods left "},
    Fact{"vendor.", "derived", "dismissalAt", "dismissal "},
    Fact{"vendor.", "derived", "dismissalCause", "(", ")"},
    Fact{"vendor.", "derived", "houseAtRisk", "house at risk"},
    Fact{"account.", "derived", "verdict"},
    Fact{"account.", "", "reason"},
    Fact{"account.", "", "newsAt", "news "},
    Fact{"alert.", "", "rule"},
    Fact{"alert.", "", "level"},
    Fact{"alert.", "", "dueAt", "due "},
    Fact{"", "", "cause"},
    Fact{"alert.", "", "removal"},
    Fact{"alert.raised", "", "text"},
    Fact{"alert.updated", "", "text"},
    Fact{"alert.cleared", "", "name", "\"", "\""},
    Fact{"", "", "goods", "goods: "},
    Fact{"", "", "ip", "from "},
    Fact{"account.", "", "via", "via "},
    Fact{"sweep.", "", "of"},
    Fact{"sweep.", "", "count", "count "},
    Fact{"sweep.", "derived", "complete", "complete"},
    Fact{"server.", "", "bootId", "boot "},
    Fact{"server.", "", "online", "", " online"},
    Fact{"server.", "", "dropped", "", " dropped"},
    Fact{"server.", "", "crashed", "crashed"},
    Fact{"server.", "", "state"},
    Fact{"server.gap", "", "from", "lost from seq "},
    Fact{"server.gap", "", "to", "to "},
    Fact{"frame.", "", "code"},
    Fact{"frame.", "", "pointer"},
    Fact{"frame.", "", "message"},
    Fact{"", "derived", "warnings", "warnings "},
};

struct Colour {
  std::string_view type_prefix;
  std::string_view code;
};

constexpr std::string_view kDim = "2";
constexpr std::array kColours{Colour{"house.", "33"},   Colour{"vendor.", "32"},
                              Colour{"account.", "36"}, Colour{"alert.", "1;35"},
                              Colour{"frame.", "1;31"}, Colour{"server.gap", "1;31"}};

std::string_view ColourOf(std::string_view type) {
  for (const Colour& colour : kColours) {
    if (type.starts_with(colour.type_prefix)) return colour.code;
  }
  return kDim;
}

std::string Shown(std::string_view text) { return Printable(ValidUtf8(text, kMaxFactBytes)); }

// To the second, in UTC.
std::string ShownTime(Instant at) { return FormatInstant(at).substr(0, 19) + "Z"; }

// Empty where the fact is absent or false.
std::string ShownFact(const Fact& fact, const Fields& data) {
  const Fields holder = fact.object.empty() ? data : data.Object(fact.object);
  const auto value = holder.Find(fact.field);
  if (!value) return "";
  if (const auto flag = holder.Bool(fact.field)) return *flag ? std::string(fact.before) : "";
  const auto at = fact.field.ends_with("At") ? holder.Time(fact.field) : std::nullopt;
  const std::string text =
      value->is_string() ? std::string(holder.Text(fact.field)) : simdjson::minify(*value);
  if (text.empty() || text == "[]") return "";
  return Cat(fact.before, at ? ShownTime(*at) : Shown(text), fact.after);
}

std::string ShownItems(const Fields& notice) {
  const std::vector<simdjson::dom::element> items = notice.Items("items");
  if (items.empty()) return "nothing left to tell";
  const Fields first(items.front());
  const std::int64_t others = std::ssize(items) - 1 + notice.Integer("more").value_or(0);
  return Cat(Shown(first.String("text").value_or(first.Text("rule"))),
             others > 0 ? Cat(" (and ", others, " more)") : "");
}

}  // namespace

std::string EventLine(const Fields& event, bool coloured) {
  const auto paint = [coloured](std::string_view code, const std::string& text) {
    return coloured ? Cat("\x1b[", code, "m", text, "\x1b[0m") : text;
  };
  const std::string_view type = event.Text("type");
  const std::string_view shard = Std(absl::StripPrefix(Absl(event.Text("source")), "/shards/"));
  const auto time = event.Time("time");
  std::vector<std::string> columns{paint(kDim, time ? ShownTime(*time) : "-"), Shown(shard),
                                   paint(ColourOf(type), absl::StrFormat("%-21s", Shown(type))),
                                   absl::StrFormat("%-10s", Shown(event.Text("subject")))};
  const Fields data = event.Object("data");
  for (const Fact& fact : kFacts) {
    if (!type.starts_with(fact.type_prefix)) continue;
    if (std::string text = ShownFact(fact, data); !text.empty()) columns.push_back(std::move(text));
  }
  if (type == kAccountNotice.name) columns.push_back(ShownItems(data));
  return std::string(absl::StripTrailingAsciiWhitespace(absl::StrJoin(columns, "  ")));
}

bool ShowsColour() {
  return OutputIsTerminal() && FromEnvironment("NO_COLOR").empty() &&
         FromEnvironment("TERM") != "dumb";
}

absl::Status WriteLine(std::string line) {
  line += '\n';
  if (std::fwrite(line.data(), 1, line.size(), stdout) == line.size() && std::fflush(stdout) == 0)
    return absl::OkStatus();
  return ReaderHasLeft() ? absl::CancelledError("the reader left")
                         : SystemFailure("standard output");
}

}  // namespace shardwire::cli
