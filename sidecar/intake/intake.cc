#include "intake/intake.h"

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/counters.h"
#include "base/limits.h"
#include "base/text.h"
#include "event/own_kinds.h"
#include "event/rejection.h"
#include "event/subject.h"
#include "json/edit.h"
#include "notify/desk.h"

namespace shardwire::intake {
namespace {

using Mode = link::Session::Mode;

watch::RemovalRoute RouteOfRemovals(const catalog::Catalog& catalog) {
  const catalog::Kind* kind = catalog.Find(kAccountRemoved, catalog.overlay().protocol);
  return kind != nullptr ? watch::RemovalRoute{kind->topic, kind->tombstone}
                         : watch::RemovalRoute();
}

std::vector<std::string> NamesOfThings(const catalog::Catalog& catalog) {
  std::vector<std::string> names;
  for (const catalog::Thing& thing : catalog.things()->all) names.emplace_back(thing.name.view());
  return names;
}

// Of a line that is no JSON: a text that stands before anything is nested.
std::string_view LeadingText(std::string_view line, std::string_view name) {
  const std::vector<absl::string_view> parts =
      absl::StrSplit(Absl(line.substr(0, std::min(kKiB, line.find_first_of("{[", 1)))), '"');
  for (std::size_t i = 1; i + 3 < parts.size(); ++i) {
    if (Std(parts[i]) == name && absl::StripAsciiWhitespace(parts[i + 1]) == ":")
      return Std(parts[i + 2]);
  }
  return {};
}

// The usual frame goes out byte for byte, with `derived` spliced in.
void WriteData(const Frame& frame, const derive::Derivation& facts, JsonWriter& json) {
  std::string rewritten;
  if (!facts.removed.empty()) {
    rewritten = WithoutFields(frame.text, facts.removed);
  } else if (frame.text.find('\n') != std::string_view::npos ||
             frame.text.find('\r') != std::string_view::npos) {
    rewritten = Minified(frame.text);
  }
  json.ContinueObject(rewritten.empty() ? frame.text : rewritten)
      .Field("acctCreated", facts.acct_created);
  const bool has_rule =
      frame.known != nullptr && (frame.known->rule != nullptr || frame.known->thing != nullptr);
  if (has_rule || facts.derived.complete || !facts.derived.warnings.empty())
    facts.derived.Write(json);
  json.EndObject();
}

}  // namespace

std::vector<std::string> TokenPointers(const Fields& greeting) {
  std::vector<std::string> pointers;
  for (const auto field : greeting.members()) {
    if (absl::EqualsIgnoreCase(Absl(field.key), "token"))
      pointers.push_back(PointerStep(field.key));
  }
  return pointers;
}

Intake::Intake(const catalog::Catalog& catalog, const IntakeOptions& options,
               const std::vector<LinkMark>& marks, watch::State& state, EventLog& log,
               watch::Archive::Stored stored)
    : live_(options.source == IntakeOptions::Source::kLink),
      book_(options.book),
      state_(state),
      log_(log),
      reader_(catalog,
              options.all_warnings ? schema::UnknownFields::kWarn : schema::UnknownFields::kIgnore),
      sessions_({catalog.overlay().protocol, catalog.overlay().protocols, options.plain_shard,
                 options.link_token, NamesOfThings(catalog), book_ != nullptr},
                marks),
      processor_(state, log, std::move(stored), RouteOfRemovals(catalog)) {}

Intake::Result Intake::Take(const link::Peer& peer, const link::Line& line,
                            const Arrival& arrival) {
  link::Session& session = sessions_.Hear(peer, arrival.uptime);
  problems_.clear();
  frame_ = reader_.Read(line, session.protocol, problems_);
  HideValuesOfSecretLine(line.text, problems_);
  const Fate fate = state_.Locked([&] { return Place(session, line, arrival); });
  while (processor_.has_duties() && !processor_.archive().has_journal()) processor_.Work();
  return {fate, session, frame_, problems_, std::exchange(follows_gap_, false)};
}

Intake::Fate Intake::Place(link::Session& session, const link::Line& line, const Arrival& arrival) {
  if (processor_.has_duties() &&
      processor_.IsBusy(frame_.is_hello ? frame_.fields.Text("shard") : session.shard))
    return Fate::kWaits;
  const bool cut_hello = live_ && line.unterminated && session.mode == Mode::kNew &&
                         !frame_.fields && absl::StrContains(Absl(line.text), "server.hello");
  if (cut_hello || (line.unterminated && session.reliable())) {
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

  if (frame_.kind == kLinkAsk && session.reliable() && !frame_.seq)
    return Answer(session, line, arrival);
  if (session.reliable() && frame_.seq) {
    const link::Order order = sessions_.Sequence(session, *frame_.seq);
    if (order.duplicate) {
      Count(Counter::kFramesDuplicate);
      return Fate::kDuplicate;
    }
    if (order.missed > 0) AppendGap(session, order.missed, TimeOfFrame(arrival));
    const std::int64_t unnumbered = std::exchange(session.unnumbered, 0);
    if (order.missed > 0) Count(Counter::kFramesMissedRejected, std::min(order.missed, unnumbered));
  } else if (session.reliable() && live_) {
    ++session.unnumbered;
    if (FirstError(problems_) == nullptr) {
      problems_.push_back({.code = "schema",
                           .pointer = "/seq",
                           .text = "is required on a reliable link, as a whole number from 1"});
    }
  }
  if (IsGuest(session) &&
      (state_.things().OfKind(frame_.kind) != nullptr || IsOfSweep(frame_.kind))) {
    problems_ = {{.code = "shard-in-use",
                  .text = Cat("a reliable link holds the name \"", session.shard,
                              "\"; give plain links another with --shard")}};
  }
  return FirstError(problems_) == nullptr ? Accept(session, arrival)
                                          : Reject(session, line, arrival);
}

Intake::Fate Intake::Greet(link::Session& session, const link::Line& line, const Arrival& arrival) {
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

Intake::Fate Intake::Answer(const link::Session& session, const link::Line& line,
                            const Arrival& arrival) {
  std::erase_if(problems_, [](const Problem& one) { return one.code == "reserved-kind"; });
  const notify::Ask ask = notify::Ask::Read(frame_.fields, problems_);
  if (!problems_.empty()) return Reject(session, line, arrival);
  watch::ShardState& shard = state_.Shard(session.shard);
  const Instant time = shard.clock_set ? shard.clock : TimeOfFrame(arrival);
  processor_.MeetOwner(shard, ask.acct, ask.created, time, /*remember=*/false);
  if (book_ == nullptr) return Fate::kAsked;
  sessions_.Answer(session, ask.id,
                   notify::Answer(ask, state_, shard, processor_, *book_, arrival.time));
  if (book_->Find({shard.name, ask.acct}))
    processor_.MeetOwner(shard, ask.acct, ask.created, time, /*remember=*/true);
  return Fate::kAsked;
}

Intake::Fate Intake::Accept(link::Session& session, const Arrival& arrival) {
  const catalog::Kind* kind = frame_.known;
  derive::Derivation facts;
  if (kind != nullptr && kind->thing != nullptr)
    facts.derived.acct = LowerCase(kind->thing->owner.TextIn(frame_.fields));
  if (kind != nullptr && kind->rule != nullptr) kind->rule(frame_.fields, facts);
  if (frame_.kind == "server.hello") facts.removed = TokenPointers(frame_.fields);
  if (RunsAhead(arrival)) {
    facts.Warn("clock-ahead", "/t",
               live_ ? "is over 5 minutes ahead of this machine's clock"
                     : "lies in the future, and over a year after the frame before it");
  }
  if (frame_.odd_shape) {
    facts.Warn("field-shape", frame_.odd_shape->pointer,
               Cat(frame_.odd_shape->text, "; it passes, and feeds no rule"));
  }
  if (frame_.implausible_time) {
    facts.Warn("clock-implausible", "/t",
               "is before the year 2000, and counts as absent; send milliseconds, not seconds");
  }

  watch::Fact fact(frame_.kind, kind != nullptr, frame_.fields, facts.derived, state_.things());
  fact.shard = session.shard;
  fact.time = TimeOfFrame(arrival);
  fact.origin = OriginOfFrame(session, arrival);
  processor_.BeforeFrame(fact, facts);

  const Word key = kind == nullptr ? Word()
                   : kind->thing != nullptr && kind->thing->key == kind->key
                       ? fact.key
                       : SubjectOf(frame_.fields, kind->key);
  const std::string_view subject = key.view();
  const bool keyless = kind != nullptr && kind->compacted && !kind->key.empty() && subject.empty();
  if (keyless) {
    facts.Warn(
        "key-missing", PointerStep(kind->key),
        "is missing or cannot be a key, so this event replaces no other and is never replaced");
  }
  const Envelope envelope{
      .type = frame_.kind,
      .route = {.topic = kind == nullptr ? kUnknownKindTopic : kind->topic,
                .shard = session.shard,
                .subject = subject,
                .tombstone = kind != nullptr && kind->tombstone && !keyless,
                .origin = fact.origin,
                .kept = kind != nullptr && kind->compacted && kind->thing == nullptr && !keyless},
      .time = fact.time,
      .protocol = kind == nullptr ? 0 : kind->protocol,
      .keyed_by_id = keyless};
  fact.position = log_.Append(envelope, [&](JsonWriter& json) { WriteData(frame_, facts, json); });
  if (envelope.route.kept) fact.kept = envelope.route;
  processor_.OnFrame(fact);
  if (live_ && session.reliable()) processor_.OnReliableFrame(session.shard, arrival.time);
  problems_.insert(problems_.end(), facts.warnings.begin(), facts.warnings.end());
  Count(Counter::kFramesAccepted);
  return Fate::kAccepted;
}

Intake::Fate Intake::Reject(const link::Session& session, const link::Line& line,
                            const Arrival& arrival) {
  std::string_view kind = frame_.kind;
  std::string_view serial = frame_.fields.Text("serial");
  // The market must hear of it, since it may have been a vendor's wish not to be listed.
  if (!frame_.fields && LeadingText(line.text, "kind") == "vendor.listing") {
    kind = "vendor.listing";
    serial = LeadingText(line.text, "serial");
  }
  const catalog::Thing* thing = state_.things().OfKind(kind);
  const std::string key =
      thing != nullptr && thing->key != "serial" ? SubjectOf(frame_.fields, thing->key) : "";
  AppendRejection(log_, {.shard = session.shard,
                         .time = TimeOfFrame(arrival),
                         .problem = *FirstError(problems_),
                         .line = line.text,
                         .seq = frame_.seq,
                         .frame_kind = kind,
                         .serial = ParseSerial(serial),
                         .key = key});
  processor_.OnOwnEvent();
  Count(Counter::kFramesRejected);
  return Fate::kRejected;
}

void Intake::AppendGap(const link::Session& session, std::int64_t missed, Instant time) {
  const Envelope envelope{.type = kServerGap.name,
                          .route = {.topic = kServerGap.topic, .shard = session.shard},
                          .time = time,
                          .protocol = kOwnProtocol};
  log_.Append(envelope, [&](JsonWriter& json) {
    json.BeginObject()
        .Field("kind", kServerGap.name)
        .Field("bootId", session.boot_id)
        .Field("from", *frame_.seq - missed)
        .Field("to", *frame_.seq - 1)
        .EndObject();
  });
  processor_.OnOwnEvent();
  follows_gap_ = true;
  Count(Counter::kFramesMissed, missed);
}

void Intake::RejectOwnEvent(std::string_view shard, std::string_view event, std::string reason,
                            Instant now) {
  AppendRejection(log_, {.shard = shard,
                         .time = now,
                         .problem = {.code = "too-large", .text = std::move(reason)},
                         .line = event});
  state_.Locked([this] { processor_.OnOwnEvent(); });
}

void Intake::NoticeSilence(ClockReading now) {
  state_.Locked([&] {
    for (const link::Sessions::Silence& silence : sessions_.Silences(now.uptime)) {
      if (processor_.IsBusy(silence.shard)) continue;
      if (silence.reliable) {
        processor_.OnReliableSilence(silence.shard, silence.length, silence.connected, now.wall);
      } else {
        processor_.OnPlainSilence(silence.shard, silence.length);
      }
    }
  });
}

bool Intake::IsGuest(const link::Session& session) const {
  return !session.reliable() && sessions_.IsHeld(session.shard);
}

Origin Intake::OriginOfFrame(link::Session& session, const Arrival& arrival) {
  if (IsGuest(session)) return Origin::kGuestFrame;
  const bool opens_plain_link = !session.reliable() && !std::exchange(session.has_clock, true);
  // No frame put the shard's clock that far ahead, so this machine's clock has been set back too.
  const bool set_back =
      live_ && processor_.ClockOf(session.shard) > arrival.believable + kMaxClockLead;
  return opens_plain_link || set_back ? Origin::kFrameOnNewClock : Origin::kFrame;
}

bool Intake::RunsAhead(const Arrival& arrival) const { return frame_.time > arrival.believable; }

Instant Intake::TimeOfFrame(const Arrival& arrival) const {
  return RunsAhead(arrival) ? arrival.time : frame_.time.value_or(arrival.time);
}

}  // namespace shardwire::intake
