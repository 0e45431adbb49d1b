#include "intake/frame_reader.h"

#include "base/limits.h"
#include "base/text.h"
#include "base/units.h"
#include "event/own_kinds.h"
#include "json/edit.h"
#include "json/writer.h"

namespace shardwire::intake {
namespace {

constexpr std::int64_t kMaxSeq = (std::int64_t{1} << 53) - 1;

// What holds for every frame, whatever its kind.
std::optional<Problem> CheckEnvelope(const Frame& frame) {
  if (frame.text.starts_with('[')) {
    return Problem{.code = "schema",
                   .text = "is an array; put one frame on each line, or name the file .json"};
  }
  if (!frame.fields) return Problem{.code = "schema", .text = "is not a JSON object"};
  if (!frame.fields.Has("kind"))
    return Problem{.code = "schema", .pointer = "/kind", .text = "is required"};
  if (frame.kind.empty()) {
    return Problem{.code = "schema",
                   .pointer = "/kind",
                   .text = "must be text that matches [A-Za-z0-9._-]{1,64}"};
  }
  if (frame.known == nullptr && IsOwnKind(frame.kind)) {
    return Problem{.code = "reserved-kind",
                   .pointer = "/kind",
                   .text = "is a kind that only the sidecar makes",
                   .value = JsonString(frame.kind)};
  }
  return std::nullopt;
}

Problem UnknownKind(const Frame& frame, const catalog::Catalog& catalog) {
  std::vector<std::string_view> known;
  for (const auto& [name, spec] : catalog.overlay().kinds) known.push_back(name);
  const std::string_view nearest = Nearest(frame.kind, known);
  return {Severity::kWarning, "unknown-kind", "/kind",
          frame.kind == "server.hello"
              ? "has no protocol, so it passes unvalidated as an unknown kind"
          : nearest == frame.kind
              ? "is not in this link's protocol, and passes unvalidated"
              : Cat("has no schema and passes unvalidated; the nearest kind is ", nearest),
          JsonString(frame.kind)};
}

}  // namespace

Problem TooLarge() {
  return {.code = "too-large",
          .text = Cat("is over the limit of ", FormatSize(kMaxFrameBytes), " for a frame")};
}

Frame FrameReader::Read(const link::Line& line, int protocol, Problems& problems) {
  Frame frame;
  if (line.too_large) {
    problems.push_back(TooLarge());
    return frame;
  }
  if (Parse(line, frame, problems) && !FollowsPlan(frame, protocol))
    Examine(frame, protocol, problems);

  if (const auto seq = frame.fields.Integer("seq").value_or(0); seq >= 1 && seq <= kMaxSeq)
    frame.seq = seq;
  if (const auto t = frame.fields.Integer("t").value_or(-1);
      t >= 0 && t <= ToUnixMillis(kLastInstant)) {
    frame.implausible_time = FromUnixMillis(t) < kFirstPlausible;
    if (!frame.implausible_time) frame.time = FromUnixMillis(t);
  }
  return frame;
}

bool FrameReader::FollowsPlan(Frame& frame, int protocol) {
  const std::string_view name = frame.fields.Text("kind");
  const config::Overlay& overlay = catalog_.overlay();
  if (overlay.renamed_kinds.contains(name) ||
      (!overlay.renamed_fields.empty() &&
       !(RenamesFor(name).empty() && RenamesFor(config::kEveryKind).empty())))
    return false;
  const catalog::Kind* kind = catalog_.Find(name, protocol);
  if (kind == nullptr || !kind->plan || IsOfSweep(name) || !kind->plan->Passes(root_, found_))
    return false;
  frame.fields = Fields(found_.front());
  frame.kind = name;
  frame.known = kind;
  return true;
}

void FrameReader::Examine(Frame& frame, int protocol, Problems& problems) {
  JsonParser::Inspect(root_, Passwords::kForbid, problems);
  if (problems.empty() && frame.fields) Rename(frame, problems);
  if (const std::string_view kind = frame.fields.Text("kind"); IsKindName(kind)) frame.kind = kind;
  const bool greeting = frame.kind == "server.hello";
  frame.is_hello = greeting && frame.fields.Has("protocol");
  if (frame.is_hello) {
    frame.known = catalog_.Find(frame.kind, frame.fields.Integer("protocol").value_or(protocol));
  } else if (!greeting) {
    frame.known = catalog_.Find(frame.kind, protocol);
  }
  if (problems.empty()) Validate(frame, problems);
}

bool FrameReader::Parse(const link::Line& line, Frame& frame, Problems& problems) {
  const auto root = parser_.Read(line.text, problems, line.slack);
  frame.text = line.text;
  frame.fields = root ? Fields(*root) : Fields();
  if (root) root_ = *root;
  return root.has_value();
}

std::span<const FieldRename> FrameReader::RenamesFor(std::string_view kind) const {
  const auto& all = catalog_.overlay().renamed_fields;
  const auto found = all.find(kind);
  if (found == all.end() || !RenamesAny(root_, found->second)) return {};
  return found->second;
}

void FrameReader::Rename(Frame& frame, Problems& problems) {
  const auto replace = [&](std::string text) {
    renamed_ = std::move(text);
    if (Parse({renamed_}, frame, problems))
      JsonParser::Inspect(root_, Passwords::kForbid, problems);
  };
  const config::Overlay& overlay = catalog_.overlay();
  const auto rename_fields = [&](std::string_view kind) {
    if (problems.empty() && !RenamesFor(kind).empty())
      replace(WithRenamedFields(frame.text, RenamesFor(kind)));
  };
  rename_fields(config::kEveryKind);
  const auto kind = overlay.renamed_kinds.find(frame.fields.Text("kind"));
  if (kind != overlay.renamed_kinds.end() && problems.empty()) {
    replace(WithKind(frame.text, kind->second));
  }
  rename_fields(frame.fields.Text("kind"));
}

void FrameReader::ValidateKnown(Frame& frame, Problems& problems) const {
  const catalog::Kind& kind = *frame.known;
  if (kind.schema.ValidateFrame(root_, unknown_fields_, problems))
    return CheckSweep(frame, problems);
  if (!kind.lenient) return;
  frame.odd_shape = *FirstError(problems);
  frame.known = nullptr;
  problems.clear();
}

// Only the overlay knows which things there are.
void FrameReader::CheckSweep(const Frame& frame, Problems& problems) const {
  const std::string_view of = frame.fields.Text("of");
  if (!IsOfSweep(frame.kind) || catalog_.things()->Named(of) != nullptr) return;
  std::vector<std::string_view> names;
  for (const catalog::Thing& thing : catalog_.things()->all) names.push_back(thing.name.view());
  problems.push_back({.code = "schema",
                      .pointer = "/of",
                      .text = Cat("is no thing in the overlay; did you mean ",
                                  JsonString(Nearest(of, names)), "?"),
                      .value = JsonString(of)});
}

void FrameReader::Validate(Frame& frame, Problems& problems) const {
  if (auto problem = CheckEnvelope(frame)) {
    problems.push_back(*std::move(problem));
  } else if (root_["derived"].error() == simdjson::SUCCESS) {
    problems.push_back({.code = "forbidden-field",
                        .pointer = "/derived",
                        .text = "is forbidden; only the sidecar writes it"});
  } else if (frame.known != nullptr) {
    ValidateKnown(frame, problems);
  } else if (unknown_fields_ == schema::UnknownFields::kWarn) {
    problems.push_back(UnknownKind(frame, catalog_));
  }
}

}  // namespace shardwire::intake
