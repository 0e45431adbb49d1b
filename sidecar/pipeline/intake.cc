#include "pipeline/intake.h"

#include "absl/strings/match.h"
#include "base/counters.h"
#include "base/text.h"
#include "event/json_edit.h"
#include "event/own_kinds.h"
#include "event/rejection.h"
#include "event/subject.h"

namespace shardwire::pipeline {
namespace {

using Mode = link::Session::Mode;

constexpr std::chrono::minutes kMaxClockLead(5);

void RemoveToken(const Fields& greeting, std::vector<std::string>& removed) {
  for (const auto field : greeting.members()) {
    if (absl::EqualsIgnoreCase(Absl(field.key), "token")) removed.push_back(PointerStep(field.key));
  }
}

// The usual frame goes out byte for byte, with `derived` spliced in.
void WriteData(const Frame& frame, const rules::Derivation& facts, JsonWriter& json) {
  std::string rewritten;
  if (!facts.removed.empty()) {
    rewritten = WithoutFields(frame.text, facts.removed);
  } else if (frame.text.find('\n') != std::string_view::npos ||
             frame.text.find('\r') != std::string_view::npos) {
    rewritten = Minified(frame.text);
  }
  json.ContinueObject(rewritten.empty() ? frame.text : rewritten);
  const bool has_rule = frame.known != nullptr && frame.known->rule != nullptr;
  if (has_rule || !facts.derived.warnings.empty()) facts.derived.Write(json);
  json.EndObject();
}

}  // namespace

Intake::Intake(const Catalog& catalog, const IntakeOptions& options,
               const std::vector<LinkMark>& marks, EventLog& log)
    : catalog_(catalog),
      live_(options.source == IntakeOptions::Source::kLink),
      log_(log),
      reader_(catalog,
              options.all_warnings ? schema::UnknownFields::kWarn : schema::UnknownFields::kIgnore),
      sessions_({catalog.protocol(), options.plain_shard, options.link_token}, marks) {}

Intake::Result Intake::Take(const link::Peer& peer, const link::Line& line, ClockReading arrival) {
  link::Session& session = sessions_.Hear(peer, arrival.uptime);
  problems_.clear();
  frame_ = reader_.Read(line, problems_);
  HideValuesOfSecretLine(line.text, problems_);
  return {Place(session, line, arrival.wall), session, frame_, problems_};
}

Intake::Fate Intake::Place(link::Session& session, const link::Line& line, Instant arrival) {
  if (line.unterminated && session.reliable()) {
    Count(Counter::kLinesCutOff);  // It was never acked, so it will be resent.
    return Fate::kDropped;
  }
  const bool closed = session.mode == Mode::kClosed;
  if (frame_.is_hello && !(closed && session.peer.can_hang_up))
    return Greet(session, line, arrival);
  if (closed) return Fate::kDropped;
  if (session.mode == Mode::kNew) {
    if (const auto refusal = sessions_.OpenPlain(session)) return Refuse(session, *refusal);
  }

  if (session.reliable() && frame_.seq) {
    const link::Arrival order = sessions_.Sequence(session, *frame_.seq);
    if (order.duplicate) {
      Count(Counter::kFramesDuplicate);
      return Fate::kDropped;
    }
    if (order.missed > 0) AppendGap(session, order.missed, TimeOfFrame(arrival));
  } else if (session.reliable() && live_ && FirstError(problems_) == nullptr) {
    problems_.push_back({.code = "schema",
                         .pointer = "/seq",
                         .text = "is required on a reliable link, as a whole number from 1"});
  }
  return FirstError(problems_) == nullptr ? Accept(session, arrival)
                                          : Reject(session, line, arrival);
}

Intake::Fate Intake::Greet(link::Session& session, const link::Line& line, Instant arrival) {
  const Problem* error = FirstError(problems_);
  const auto refusal = sessions_.Greet(session, frame_.fields, error);
  if (!refusal) {
    Accept(session, arrival);
    return Fate::kGreeted;
  }
  if (live_) return Refuse(session, *refusal);
  // A file has nobody to refuse, so what follows is read as a plain link.
  sessions_.StartOver(session);
  if (refusal->code != "bad-hello" || error == nullptr) {
    const bool mismatch = refusal->code == "protocol-mismatch";
    problems_ = {{Severity::kError, refusal->code, mismatch ? "/protocol" : "", refusal->message}};
  }
  return Reject(session, line, arrival);
}

Intake::Fate Intake::Refuse(link::Session& session, const link::Refusal& refusal) {
  sessions_.Refuse(session, refusal);
  problems_ = {{.code = refusal.code, .text = refusal.message}};
  return Fate::kRefused;
}

Intake::Fate Intake::Accept(const link::Session& session, Instant arrival) {
  const Kind* kind = frame_.known;
  rules::Derivation facts;
  if (kind != nullptr && kind->rule != nullptr) kind->rule(frame_.fields, facts);
  if (frame_.kind == "server.hello") RemoveToken(frame_.fields, facts.removed);
  if (RunsAhead(arrival)) {
    facts.Warn("clock-ahead", "/t", "is over 5 minutes ahead of this machine's clock");
  }
  const std::string subject = kind == nullptr ? "" : SubjectOf(frame_.fields, kind->spec.key);
  const Envelope envelope{.type = frame_.kind,
                          .route = {.topic = kind == nullptr ? kUnknownKindTopic : kind->spec.topic,
                                    .shard = session.shard,
                                    .subject = subject,
                                    .tombstone = kind != nullptr && kind->spec.tombstone},
                          .time = TimeOfFrame(arrival),
                          .protocol = kind == nullptr ? 0 : catalog_.protocol()};
  log_.Append(envelope, [&](JsonWriter& json) { WriteData(frame_, facts, json); });
  problems_.insert(problems_.end(), facts.warnings.begin(), facts.warnings.end());
  Count(Counter::kFramesAccepted);
  return Fate::kAccepted;
}

Intake::Fate Intake::Reject(const link::Session& session, const link::Line& line, Instant arrival) {
  AppendRejection(log_, {.shard = session.shard,
                         .time = TimeOfFrame(arrival),
                         .protocol = catalog_.protocol(),
                         .problem = *FirstError(problems_),
                         .line = line.text,
                         .seq = frame_.seq,
                         .frame_kind = frame_.kind,
                         .serial = ParseSerial(frame_.fields.Text("serial"))});
  Count(Counter::kFramesRejected);
  return Fate::kRejected;
}

void Intake::AppendGap(const link::Session& session, std::int64_t missed, Instant time) {
  const Envelope envelope{.type = kServerGap.name,
                          .route = {.topic = kServerGap.topic, .shard = session.shard},
                          .time = time,
                          .protocol = catalog_.protocol()};
  log_.Append(envelope, [&](JsonWriter& json) {
    json.BeginObject()
        .Field("kind", kServerGap.name)
        .Field("bootId", session.boot_id)
        .Field("from", session.seq - missed)
        .Field("to", session.seq - 1)
        .EndObject();
  });
  Count(Counter::kFramesMissed, missed);
}

bool Intake::RunsAhead(Instant arrival) const {
  return live_ && frame_.time && *frame_.time > arrival + kMaxClockLead;
}

Instant Intake::TimeOfFrame(Instant arrival) const {
  return RunsAhead(arrival) ? arrival : frame_.time.value_or(arrival);
}

}  // namespace shardwire::pipeline
