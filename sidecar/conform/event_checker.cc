#include "conform/event_checker.h"

#include "absl/strings/numbers.h"
#include "base/built_in.h"
#include "base/limits.h"
#include "base/status.h"
#include "event/own_kinds.h"
#include "event/rejection.h"
#include "event/subject.h"
#include "link/frame_file.h"

namespace shardwire::conform {
namespace {

constexpr std::string_view kUrnStart = "urn:shardwire:v";

schema::Schema BuiltInSchema(const std::string& path) {
  return schema::Schema::Compile(FindBuiltIn(path).value()).value();
}

void Expect(bool holds, std::string_view code, std::string pointer, std::string text,
            Problems& problems) {
  if (!holds) problems.push_back({Severity::kError, code, std::move(pointer), std::move(text)});
}

template <typename T>
void ExpectFact(std::string_view name, const std::optional<T>& stated,
                const std::optional<T>& worked_out, Problems& problems) {
  std::string should_be;
  if (worked_out) JsonWriter(should_be).Value(*worked_out);
  Expect(stated == worked_out, "derived-disagrees", Cat("/data/derived/", name),
         worked_out ? Cat("should be ", should_be, ", by the rest of the data")
                    : "cannot be known from the rest of the data",
         problems);
}

// A fixture that was written by hand may hold facts that no frame would give.
void CheckFacts(const Fields& data, derive::Rule rule, Problems& problems) {
  derive::Derivation ours;
  rule(data, ours);
  const Derived& expected = ours.derived;
  const Fields stated = data.Object("derived");
  const auto known = [](std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  ExpectFact("exempt", stated.Bool("exempt"), expected.exempt, problems);
  ExpectFact("periodsRemaining", stated.Integer("periodsRemaining"), expected.periods_remaining,
             problems);
  ExpectFact("dismissalAt", stated.Time("dismissalAt"), expected.dismissal_at, problems);
  ExpectFact("dismissalCause", stated.String("dismissalCause"), known(expected.dismissal_cause),
             problems);
  ExpectFact("collapseAt", stated.Time("collapseAt"), expected.collapse_at, problems);
  // An event of an earlier release lacks these two.
  if (stated.Has("condemnAt"))
    ExpectFact("condemnAt", stated.Time("condemnAt"), expected.condemn_at, problems);
  if (stated.Has("houseAtRisk"))
    ExpectFact("houseAtRisk", stated.Bool("houseAtRisk"), expected.house_at_risk, problems);
  ExpectFact("verdict", stated.String("verdict"), known(expected.verdict), problems);
  // A removal may have its owner from the state.
  if (!expected.acct.empty())
    ExpectFact("acct", stated.String("acct"), known(expected.acct), problems);
  for (const std::string& pointer : ours.removed) {
    Expect(false, "derived-disagrees", "/data" + pointer, "is removed before an event is published",
           problems);
  }
}

void ValidateData(const Fields& event, const schema::Schema& schema, Problems& problems) {
  const std::size_t before = problems.size();
  schema.ValidateFrame(*event.Find("data"), schema::UnknownFields::kWarn, problems);
  for (std::size_t i = before; i < problems.size(); ++i) problems[i].pointer.insert(0, "/data");
}

}  // namespace

EventChecker::EventChecker(const catalog::Catalog& catalog)
    : catalog_(catalog), envelope_(BuiltInSchema("schemas/envelope/event.json")) {
  for (const OwnKind& kind : kOwnKinds) {
    if (!kind.topic.empty()) own_schemas_.emplace(kind.name, BuiltInSchema(SchemaPathOf(kind)));
  }
}

absl::Status EventChecker::CheckFile(const std::string& path, Findings& findings) {
  return link::ReadFrameFile(path, link::TopArray::kFrames, [&](const link::Line& line) {
    Problems problems;
    // An event is its frame and a little more, one level deeper.
    Expect(!line.text.empty() && line.text.size() <= kMiB, "too-large", "",
           "is over the limit of 1 MiB for an event", problems);
    const auto root =
        problems.empty() ? parser_.Parse(line.text, Passwords::kForbid, problems, /*first_level=*/0)
                         : std::nullopt;
    const Fields event = root ? Fields(*root) : Fields();
    Expect(!event.Has("kind") || event.Has("data"), "schema", "",
           "is a frame, not an event; leave out --events", problems);
    if (problems.empty() && envelope_.Validate(*root, schema::UnknownFields::kIgnore, problems))
      CheckData(event, problems);
    HideValuesOfSecretLine(line.text, problems);
    const std::string_view type = event.Text("type");
    findings.OnFrame(line.number, IsKindName(type) ? type : "", line.text.size(), problems);
  });
}

void EventChecker::CheckData(const Fields& event, Problems& problems) const {
  const std::string_view type = event.Text("type");
  const Fields data = event.Object("data");
  int protocol = catalog_.overlay().protocol;
  if (const auto urn = event.String("dataschema")) {
    const std::size_t colon = urn->rfind(':');
    SW_ASSERT(
        absl::SimpleAtoi(Absl(urn->substr(kUrnStart.size(), colon - kUrnStart.size())), &protocol));
    Expect(urn->substr(colon + 1) == type, "schema", "/dataschema",
           "names another kind than the type", problems);
  }
  const auto own = own_schemas_.find(type);
  const bool is_own = own != own_schemas_.end();
  const bool foreign_greeting = type == "server.hello" && !data.Has("protocol");
  const catalog::Kind* kind = foreign_greeting ? nullptr : catalog_.Find(type, protocol);
  if (!is_own && kind == nullptr) {
    Expect(!event.Has("dataschema"), "schema", "/dataschema",
           "names a schema that this overlay does not have", problems);
    return problems.push_back(
        {Severity::kWarning, "unknown-kind", "/type", "has no schema, so its data is not checked"});
  }
  Expect(event.Has("dataschema"), "schema", "/dataschema", "is required for a known kind",
         problems);
  Expect(!is_own || !event.Has("dataschema") || protocol == kOwnProtocol, "schema", "/dataschema",
         Cat("should name version ", kOwnProtocol, " for an event that the sidecar makes"),
         problems);
  ValidateData(event, is_own ? own->second : kind->schema, problems);
  if (FirstError(problems) != nullptr) return;

  const std::string subject = SubjectOf(data, is_own ? "acct" : kind->key.c_str());
  Expect(event.Text("subject") == subject, "schema", "/subject",
         subject.empty()
             ? "should be absent"
             : "should be the serial as 8 upper-case digits, or the account in lower case",
         problems);
  if (!is_own && kind->rule != nullptr) CheckFacts(data, kind->rule, problems);
}

}  // namespace shardwire::conform
