#include "cli/status_text.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "base/units.h"

namespace shardwire::cli {
namespace {

std::int64_t Number(const Fields& fields, std::string_view name) {
  return fields.Integer(name).value_or(0);
}

std::string Age(const Fields& fields, std::string_view name) {
  const auto value = fields.Find(name);
  const double seconds = value && value->is_number() ? value->get_double().value_unsafe() : 0;
  if (seconds < 120) return absl::StrFormat("%.0f s", seconds);
  return seconds < 7200 ? absl::StrFormat("%.0f min", seconds / 60)
                        : absl::StrFormat("%.0f h", seconds / 3600);
}

bool IsForPlayers(const Fields& output) { return output.Has("subscribers"); }

std::string DescribeBacklog(const Fields& output, const char* none, const char* opening) {
  const std::int64_t backlog = Number(output, "backlog");
  if (backlog == 0) return none;
  return Cat(opening, Counted(backlog, IsForPlayers(output) ? "message" : "event"),
             ", the oldest for ", Age(output, "backlogAgeSec"));
}

// Of an output that sends one message at a time.
std::string DescribeTally(const Fields& output) {
  std::string text =
      Cat(output.Bool("off").value_or(false) ? "OFF, "
          : output.Has("trouble")            ? "FAILING, "
                                             : "",
          IsForPlayers(output) ? Counted(Number(output, "subscribers"), "subscriber") + ", " : "",
          Number(output, "posted"), IsForPlayers(output) ? " sent, " : " posted, ",
          DescribeBacklog(output, "no backlog", "a backlog of "));
  if (const std::int64_t owed = Number(output, "accountsOwed"); owed > 0) {
    text += Cat("; ", Counted(owed, "account"), " owed something since ", output.Text("owedSince"),
                " (", Number(output, "accountsRefused"), " refused)");
  }
  if (Number(output, "setAside") > 0) {
    text += Cat("; ", Number(output, "setAside"), " set aside (", Number(output, "stillAside"),
                " still tried), the last being ", output.Text("lastSetAside"));
  }
  if (output.Has("missedAt"))
    text += Cat("; it was behind the journal's retention at ", output.Text("missedAt"));
  if (output.Has("trouble") && output.Text("trouble") != output.Text("lastError"))
    text += Cat("; ", output.Text("trouble"));
  if (output.Has("lastError"))
    text += Cat("; last error at ", output.Text("lastErrorAt"), ": ", output.Text("lastError"));
  return text;
}

std::string DescribeRefusal(const Fields& link) {
  return Cat("refused ", link.Has("shard") ? link.Text("shard") : "a link", " ",
             Counted(Number(link, "count"), "time"), ", last from ", link.Text("peer"), " ",
             Age(link, "ageSec"), " ago: ", link.Text("message"));
}

}  // namespace

std::vector<Fields> ShardsOf(const Fields& status) {
  std::vector<Fields> shards;
  for (const simdjson::dom::element shard : status.Items("shards")) shards.emplace_back(shard);
  return shards;
}

std::vector<std::string> WarningsOf(const Fields& output) {
  std::vector<std::string> warnings;
  for (const simdjson::dom::element warning : output.Items("warnings")) {
    std::string_view text;
    if (warning.get(text) == simdjson::SUCCESS && text != output.Text("trouble"))
      warnings.emplace_back(text);
  }
  return warnings;
}

std::string DescribeCounts(const Fields& holder, std::string_view last_joint) {
  std::vector<std::string> counts = {Counted(Number(holder, "houses"), "house"),
                                     Counted(Number(holder, "vendors"), "vendor")};
  if (const Fields things = holder.Object("things")) {
    for (const auto [name, unused] : things.members()) {
      const std::int64_t count = Number(things, name);
      if (count > 0 && !holder.Has(name))
        counts.push_back(
            Cat(count, " ",
                count == 1 && name.ends_with('s') ? name.substr(0, name.size() - 1) : name));
    }
  }
  return Cat(absl::StrJoin(counts.begin(), counts.end() - 1, ", "), last_joint, counts.back());
}

std::string DescribeHeldNews(const Fields& shard) {
  return Cat(shard.Text("name"), ": the news of ", Counted(Number(shard, "heldNews"), "alert"),
             " is held until the shard sends those things again, because ",
             shard.Text("heldBecause"));
}

std::string DescribeShard(const Fields& shard) {
  const std::string_view link = shard.Text("link");
  std::string text = Cat(shard.Text("name"), ": ");
  if (shard.Bool("down").value_or(false)) {
    text += "DOWN, ";
  } else if (link != "disconnected" && shard.Bool("late").value_or(false)) {
    text += "LATE, ";
  }
  text += link == "disconnected" ? "disconnected"
                                 : Cat("connected (", link, ") from ", shard.Text("peer"));
  if (shard.Bool("saving").value_or(false)) text += ", saving its world";
  if (shard.Has("silentSec")) text += Cat(", silent for ", Age(shard, "silentSec"));
  if (shard.Has("seq")) text += Cat(", seq ", Number(shard, "seq"));
  if (Number(shard, "dropped") > 0) text += Cat(", ", Number(shard, "dropped"), " frames dropped");
  for (const simdjson::dom::element kind : shard.Items("rejected"))
    text += Cat(", ", kind.get_string().value_unsafe(), " frames REJECTED");
  return Cat(text, "; ", DescribeCounts(shard));
}

std::string DescribeOutput(const Fields& output) {
  const std::string name = output.Has("name") ? Cat(output.Text("name"), ": ") : "";
  if (output.Has("posted")) return name + DescribeTally(output);
  const std::string well = output.Has("brokers") ? Cat("delivering to ", output.Text("brokers"),
                                                       ", ", output.Text("delivery"))
                                                 : "working";
  return Cat(name, output.String("trouble").value_or(well));
}

std::map<std::string, std::string> StrandedSubscribers(const Fields& status) {
  std::map<std::string, std::string> stranded;
  for (const char* way : {"mail", "discord"}) {
    const std::int64_t count = Number(status.Object("subscriptions"), way);
    const auto is_it = [way](simdjson::dom::element one) {
      return Fields(one).Text("kind") == way;
    };
    if (count > 0 && std::ranges::none_of(status.Items("outputs"), is_it)) {
      stranded[way] = Cat("it is not in the settings, so nothing goes to its ",
                          Counted(count, "subscriber"), "; `shardwire setup` turns it on");
    }
  }
  return stranded;
}

std::string DescribeProbe(const Fields& probe) {
  return Cat(probe.Text("state"), ": ", probe.Text("detail"));
}

std::string DescribeStatus(const Fields& status) {
  std::string text;
  const auto line = [&text](const std::string& subject, const std::string& words) {
    absl::StrAppendFormat(&text, "%-9s %s\n", subject, Printable(words));
  };
  const Fields journal = status.Object("journal");
  line("sidecar", Cat(status.Bool("ready").value_or(false) ? "ready" : "NOT READY", "; version ",
                      status.Text("version"), ", started ", status.Text("startedAt")));
  if (journal.Has("pausedFor")) line("intake", Cat("paused: ", journal.Text("pausedFor")));
  if (journal.Bool("erasureUnfinished").value_or(false))
    line("erasure", "one was interrupted; run `shardwire account erase` again");
  if (journal.Has("loss")) line("loss", Cat(journal.Text("loss")));
  const std::vector<Fields> shards = ShardsOf(status);
  if (shards.empty()) line("shard", "none has connected");
  for (const Fields& shard : shards) {
    line("shard", DescribeShard(shard));
    if (Number(shard, "heldNews") > 0) line("news", DescribeHeldNews(shard));
    if (shard.Has("wordsProblem"))
      line("market", Cat(shard.Text("name"), ": ", shard.Text("wordsProblem")));
  }
  for (const simdjson::dom::element link : status.Items("refusedLinks"))
    line("hello", DescribeRefusal(Fields(link)));

  line("probe", DescribeProbe(status.Object("probe")));

  if (!status.Has("kafka")) line("kafka", "no broker is set; events are served over HTTP");
  for (const simdjson::dom::element element : status.Items("outputs")) {
    const Fields output(element);
    line(Cat(output.Text("kind")), DescribeOutput(output));
    if (output.Has("posted") && output.Has("cure")) line("", Cat("next: ", output.Text("cure")));
    for (const std::string& warning : WarningsOf(output)) line("topic", warning);
    if (output.Has("brokers")) line("backlog", DescribeBacklog(output, "none", ""));
  }
  for (const auto& [way, words] : StrandedSubscribers(status)) line(way, words);
  const Fields counters = status.Object("counters");
  if (const std::int64_t refused = Number(counters, "eventsRefused"); refused > 0) {
    line("refused", Cat(Counted(refused, "event"),
                        " that Kafka would not take; see `shardwire rejected list`"));
  }
  line("frames",
       Cat(Number(counters, "framesAccepted"), " accepted, ", Number(counters, "framesRejected"),
           " rejected, ", Number(counters, "framesMissed"), " missed since the start"));
  line("disk", Cat("the journal holds ", Number(journal, "events"), " events in ",
                   FormatSize(Number(journal, "bytes")), " of ",
                   FormatSize(Number(journal, "maxBytes")), " before compression; ",
                   FormatSize(Number(status.Object("disk"), "freeBytes")), " free"));
  return text;
}

}  // namespace shardwire::cli
