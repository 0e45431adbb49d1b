#include "intake/scenario.h"

#include "absl/strings/str_join.h"
#include "os/file.h"

namespace shardwire::intake {
namespace {

std::string Text(const std::string& name, const std::string& value) {
  return value.empty() ? "" : Cat(",\"", name, "\":\"", value, "\"");
}

std::string KindOf(const std::string& kind) { return Cat(R"("kind":")", kind, "\""); }
std::string SerialOf(int serial) { return Text("serial", Cat("0x", absl::Hex(serial))); }

std::string Lookup(const std::string& event, const std::string& pointer) {
  static simdjson::dom::parser parser;
  simdjson::dom::element value;
  if (parser.parse(event).at_pointer(pointer).get(value) != simdjson::SUCCESS) return "";
  return value.is_string() ? std::string(value.get_string().value()) : simdjson::minify(value);
}

void ExpectValid(const std::string& event) {
  static std::map<std::string, schema::Schema> schemas;
  static simdjson::dom::parser parser;
  const Fields root(parser.parse(event).value());
  const std::string type(root.Text("type"));
  if (!schemas.contains(type)) {
    const auto text = ReadTextFile(Cat(PROJECT_ROOT "/schemas/v5/", type, ".json"));
    schemas.emplace(type, schema::Schema::Compile(text.value()).value());
  }
  Problems problems;
  schemas.at(type).Validate(root.Find("data").value(), schema::UnknownFields::kIgnore, problems);
  EXPECT_TRUE(problems.empty()) << problems.front().Located() << " in " << event;
}

}  // namespace

const catalog::Catalog& BuiltInCatalog() {
  static const catalog::Catalog kCatalog = catalog::Catalog::Load({}).value();
  return kCatalog;
}

Lines PendingEvents(const EventLog& log) {
  Lines events;
  for (const Batch& batch : log.pending()) {
    batch.ForEach(0,
                  [&](const Record& record) { return !events.emplace_back(record.event).empty(); });
  }
  for (const std::string& event : events) ExpectValid(event);
  return events;
}

std::string Hello(const std::string& boot, const std::string& shard) {
  return Cat(KindOf("server.hello"), R"(,"protocol":5)", Text("shard", shard),
             Text("bootId", boot));
}

std::string Heartbeat(int dropped) {
  return Cat(KindOf("server.heartbeat"), R"(,"dropped":)", dropped);
}

std::string Vendor(int serial, Millis due, const std::string& acct) {
  return Cat(KindOf("vendor.listing"), SerialOf(serial), Text("ownerAcct", acct),
             R"(,"shopName":"Ingots","ownerName":"Sir Aldric","map":"Felucca")",
             R"(,"fees":{"exempt":false)", Text("dismissalAt", FormatInstant(kStart + due)), "}");
}

std::string House(int serial, const std::string& stage, std::optional<Millis> next_stage,
                  const std::string& acct) {
  return Cat(KindOf("house.decay"), SerialOf(serial), Text("ownerAcct", acct), Text("stage", stage),
             R"(,"schedule":{"dynamicDecay":true)",
             Text("nextStage", next_stage ? FormatInstant(kStart + *next_stage) : ""), "}");
}

std::string Removed(const std::string& kind, int serial) {
  return Cat(KindOf(kind + ".removed"), SerialOf(serial));
}

std::string Begin(const std::string& of) { return Cat(KindOf("sweep.begin"), Text("of", of)); }

std::string End(const std::string& of, std::size_t count) {
  return Cat(KindOf("sweep.end"), Text("of", of), R"(,"count":)", count);
}

std::string LoginAttempt(const std::string& acct, const std::string& ip) {
  return Cat(KindOf("account.login.attempt"), R"(,"acct":")", acct, "\"", Text("ip", ip));
}

std::string LoginResult(const std::string& acct, const std::string& reason, const std::string& ip) {
  return Cat(KindOf("account.login.result"), R"(,"acct":")", acct, "\"", Text("ip", ip),
             Text("reason", reason), R"(,"accepted":)", reason.empty() ? "true" : "false");
}

std::string Stamped(const std::string& members, Millis at, std::int64_t seq) {
  return Cat("{", members, R"(,"t":)", ToUnixMillis(kStart + at),
             seq > 0 ? Cat(R"(,"seq":)", seq) : "", "}");
}

Scenario::Scenario(const Lines& settings)
    : catalog_(settings.empty()
                   ? BuiltInCatalog()
                   : catalog::Catalog::Load(config::LoadSettings("", settings).value()).value()),
      state_(config::LoadSettings("", settings).value().alerts, catalog_.things()),
      intake_(catalog_, {.plain_shard = "plain"}, {}, state_, log_) {
  Greet({}, "first");
}

std::string Scenario::Send(Millis at, const std::string& members) {
  return Take(1, Stamped(members, at, ++seq_));
}

std::string Scenario::Greet(Millis at, const std::string& boot) {
  if (std::exchange(boot_, boot) != boot) seq_ = 0;
  return Take(1, Stamped(Hello(boot), at));
}

std::string Scenario::Sweep(Millis at, const std::string& of, const Lines& frames) {
  Lines caused = {Send(at, Begin(of))};
  for (const std::string& frame : frames) caused.push_back(Send(at, frame));
  caused.push_back(Send(at, End(of, frames.size())));
  std::erase(caused, "");
  return absl::StrJoin(caused, ", ");
}

std::string Scenario::SendPlain(link::PeerId peer, Millis at, const std::string& members) {
  return Take(peer + 1, Stamped(members, at));
}

std::string Scenario::Silence(Millis length) {
  intake_.NoticeSilence({wall + length, length});
  return Summary(0);
}

std::string Scenario::Data(const std::string& pointer, int index) const {
  return Lookup(events_.at(index < 0 ? std::ssize(events_) + index : index), "/data/" + pointer);
}

std::string Scenario::Take(link::PeerId peer, const std::string& line) {
  intake_.Take({peer}, {line}, Arrival::At({wall}));
  return Summary(1);
}

std::string Scenario::Summary(std::size_t first) {
  events_ = PendingEvents(log_);
  // The stories of notices are told against the whole program.
  std::erase_if(events_,
                [](const std::string& one) { return Lookup(one, "/type") == "account.notice"; });
  intake_.ClearLog();
  Lines parts;
  for (std::size_t index = 0; index < events_.size(); ++index) {
    const std::string& event = events_[index];
    const std::string type = Lookup(event, "/type");
    if (type == "server.gap") ++first;
    if (index < first && type != "frame.rejected") continue;
    std::string detail = Lookup(event, "/data/cause");
    if (detail.empty()) detail = Lookup(event, "/data/level");
    if (detail.empty()) detail = Lookup(event, "/data/rule");
    parts.push_back(detail.empty() ? type : Cat(type, " ", detail));
  }
  return absl::StrJoin(parts, ", ");
}

}  // namespace shardwire::intake
