#include "outputs/webhook/discord.h"

#include "base/text.h"
#include "event/own_kinds.h"
#include "json/fields.h"
#include "outputs/discord/manners.h"

namespace shardwire::webhook {
namespace {

using discord::LocalTime;
using discord::Plain;

// An alert, or an item of a notice. An event of an earlier release has no text.
std::string AboutAlert(const Fields& alert, Instant now) {
  std::string text = Plain(alert.String("text").value_or(alert.Text("rule")));
  if (alert.Has("doubtful")) text += " The shard has yet to confirm this.";
  const Instant due_at = alert.Time("dueAt").value_or(alert.Time("reclaimBy").value_or(now));
  return due_at > now && !alert.Has("cause") ? Cat(text, " (", LocalTime(due_at), ")") : text;
}

std::string AboutNotice(const Fields& notice, std::string text, Instant now) {
  const std::vector<simdjson::dom::element> items = notice.Items("items");
  if (items.empty()) return text + "\nNothing needs attention any more.";
  std::vector<std::string> lines;
  lines.reserve(items.size());
  for (const simdjson::dom::element item : items) lines.push_back(AboutAlert(Fields(item), now));
  return discord::Listed(std::move(text), lines, notice.Integer("more").value_or(0));
}

std::string Content(const Fields& event, Instant now) {
  const std::string_view type = event.Text("type");
  if (type == kSampleType) return "This is a test from shardwire. The webhook works.";
  const Fields data = event.Object("data");
  const std::string_view source = event.Text("source");
  const std::string shard = Cat("**", Plain(source.substr(source.rfind('/') + 1)), "**");
  const std::string when = Cat(" (", LocalTime(event.Time("time").value_or(now)), ").");
  const bool is_alert = type.starts_with("alert.");
  if (is_alert && data.Text("rule") == "shard-down")
    return Cat(LocalTime(event.Time("time").value_or(now)), ": ", AboutAlert(data, now));
  const std::string heading = Cat(shard, ": ", Plain(type), event.Has("subject") ? " for " : "",
                                  Plain(event.Text("subject")), when);
  if (type == kAccountNotice.name) return AboutNotice(data, heading, now);
  return is_alert
             ? Cat(heading, data.Has("cause") ? "\nThis is over: " : "\n- ", AboutAlert(data, now))
             : heading;
}

}  // namespace

std::string DiscordMessage(std::string_view event, Instant now) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  const bool readable = parser.parse(event.data(), event.size()).get(root) == simdjson::SUCCESS;
  return discord::MessageBody(Content(readable ? Fields(root) : Fields(), now));
}

}  // namespace shardwire::webhook
