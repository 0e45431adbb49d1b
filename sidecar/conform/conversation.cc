#include "conform/conversation.h"

#include "base/text.h"
#include "os/clock.h"

namespace shardwire::conform {
namespace {

using Fate = intake::Intake::Fate;
using Type = watch::Fact::Type;

constexpr std::chrono::seconds kResultDue(5);
constexpr const char* kUnsettled =
    "is an attempt with no account.login.result for the same acct and ip";

// ServUO's reason is Invalid until a handler rejects the login, so that one proves nothing.
bool VerdictWasReadEarly(const intake::Frame& frame) {
  const std::string_view reason = frame.fields.Text("reason");
  return frame.kind == "account.login.result" && frame.fields.Bool("accepted").value_or(false) &&
         !reason.empty() && reason != "Invalid";
}

Problems AsFirstFound(std::string_view left_out) {
  left_out.remove_prefix(kLeftOut.size());
  const std::string_view code = left_out.substr(0, left_out.find(' '));
  return {{.code = IsName(code, "-") ? Symbol(code).view() : "not-json",
           .text = "failed when it was recorded, and was left out since it may hold a secret"}};
}

}  // namespace

void Conversation::Hear(const link::Line& line, const intake::Intake::Result& result,
                        const std::vector<Batch>& events) {
  if (result.fate == Fate::kDropped || result.fate == Fate::kAsked) return;
  findings_.OnFrame(line.number, result.frame.kind, line.text.size(),
                    line.text.starts_with(kLeftOut) ? AsFirstFound(line.text) : result.problems);
  CheckOrder(line.number, result);
  FollowSweeps(line.number, result);
  if (result.fate == Fate::kAccepted && VerdictWasReadEarly(result.frame)) {
    Warn(line.number, "verdict-early", "/accepted",
         "is true beside a failure's reason, so the verdict was read too early; read it one timer "
         "slice after the login hook");
  }
  for (const Batch& batch : events) {
    batch.ForEach(0, [&](const Record& record) {
      if (record.topic == kLoginUnconfirmed.topic || record.origin == Origin::kSidecar)
        Follow(line.number, reader_.Read(record));
      return true;
    });
  }
}

void Conversation::CheckOrder(std::size_t line, const intake::Intake::Result& result) {
  const link::PeerId peer = result.session.peer.id;
  if (result.fate == Fate::kGreeted) {
    greeted_ = true;
    last_seq_.erase(peer);
    return;
  }
  if (!result.session.reliable()) return;
  const std::optional<std::int64_t> seq = result.frame.seq;
  if (!seq) {
    // A capture with no numbers at all is only a fixture.
    if (result.fate == Fate::kAccepted && last_seq_.contains(peer)) {
      Warn(line, "seq-missing", "/seq", "is missing; a reliable link would reject this frame");
    }
    return;
  }
  // After a hello, a resend may start anywhere at or below what is stored.
  const auto [last, is_first] = last_seq_.try_emplace(peer, *seq);
  if (!is_first && *seq <= last->second) {
    Warn(line, "seq-order", "/seq",
         Cat(*seq, " follows ", last->second,
             result.fate == Fate::kDuplicate ? ", so the frame is dropped as a duplicate" : ""));
  }
  last->second = std::max(last->second, *seq);
}

void Conversation::FollowSweeps(std::size_t line, const intake::Intake::Result& result) {
  std::map<std::string, std::size_t>& open = sweeps_[result.session.shard];
  if (result.fate == Fate::kGreeted || result.follows_gap) {
    for (auto& [of, begun] : open) begun = 0;
  }
  if (result.fate != Fate::kAccepted || result.frame.known == nullptr) return;
  const auto never_ended = [this](std::size_t begun, std::string_view until) {
    if (begun != 0) {
      Warn(begun, "sweep-open", "",
           Cat("has no sweep.end before ", until,
               ", so nothing that is gone is ever found missing"));
    }
  };
  const Fields& frame = result.frame.fields;
  const std::string of(frame.Text("of"));
  if (result.frame.kind == "sweep.begin") {
    never_ended(std::exchange(open[of], line), "the next sweep.begin");
  } else if (result.frame.kind == "sweep.end" && open.erase(of) == 0 && !result.follows_gap) {
    Warn(line, "sweep-count", "", "ends a sweep that has no sweep.begin, so it removes nothing");
  } else if (result.frame.kind == "server.shutdown" && !frame.Bool("crashed").value_or(false)) {
    for (const auto& [name, begun] : std::exchange(open, {})) never_ended(begun, "the shutdown");
  }
}

void Conversation::Follow(std::size_t line, const watch::Fact& fact) {
  if (fact.type == Type::kGap) {
    return Warn(line, "seq-gap", "/seq",
                Cat("skips ", fact.data.Integer("from").value_or(0), " to ",
                    fact.data.Integer("to").value_or(0)));
  }
  const std::tuple key(Cat(fact.shard), LowerCase(fact.data.Text("acct")),
                       Cat(fact.data.Text("ip")));
  if (fact.type == Type::kAttempt) attempts_.emplace(key, Attempt{line, Uptime()});
  if (fact.type != Type::kResult && fact.type != Type::kUnconfirmed) return;
  const auto oldest = attempts_.lower_bound(key);
  if (oldest == attempts_.end() || oldest->first != key) return;
  if (fact.type == Type::kUnconfirmed)
    Warn(oldest->second.line, "attempt-unsettled", "", kUnsettled);
  attempts_.erase(oldest);
}

void Conversation::Finish() {
  if (!greeted_) return;
  for (const auto& [key, attempt] : attempts_)
    Warn(attempt.line, "attempt-unsettled", "", kUnsettled);
}

void Conversation::BreakOff() {
  for (const auto& [key, attempt] : attempts_) {
    if (Uptime() - attempt.heard > kResultDue)
      Warn(attempt.line, "attempt-unsettled", "", kUnsettled);
  }
}

void Conversation::Warn(std::size_t line, std::string_view code, std::string pointer,
                        std::string text) {
  findings_.OnProblem(line, {Severity::kWarning, code, std::move(pointer), std::move(text)});
}

}  // namespace shardwire::conform
