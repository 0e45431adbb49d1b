#include "link/sessions.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/counters.h"
#include "base/limits.h"
#include "base/text.h"
#include "json/writer.h"
#include "os/secret.h"

namespace shardwire::link {
namespace {

constexpr std::chrono::seconds kHeldFor(15);
constexpr std::size_t kRunsKept = 64;
constexpr std::size_t kRefusalsKept = 8;
constexpr std::int64_t kLateAfterMistake = 8;

template <typename WriteFields>
std::string ReplyJson(std::string_view kind, WriteFields write_fields) {
  std::string text;
  JsonWriter json(text);
  write_fields(json.BeginObject().Field("kind", kind));
  json.EndObject();
  return text;
}

}  // namespace

Sessions::Sessions(Options options, const std::vector<LinkMark>& marks)
    : options_(std::move(options)) {
  for (LinkMark mark : marks) {
    if (mark.runs.empty() && mark.seq > 0) mark.runs = {{1, mark.seq}};
    shards_[mark.shard].boots.push_back(std::move(mark));
  }
}

Session& Sessions::Hear(const Peer& peer, Millis uptime) {
  const auto [entry, is_new] = sessions_.try_emplace(peer.id);
  Session& session = entry->second;
  if (is_new)
    session = {.peer = peer, .shard = options_.plain_shard, .protocol = options_.plain_protocol};
  session.last_heard = uptime;
  return session;
}

std::optional<Refusal> Sessions::CheckHello(const Session& session, const Fields& hello,
                                            const Problem* error) const {
  const std::set<int>& ours = options_.protocols;
  if (const auto theirs = hello.Integer("protocol");
      theirs && std::none_of(ours.begin(), ours.end(), [&](int one) { return one == *theirs; })) {
    return Refusal{"protocol-mismatch",
                   Cat("the emitter speaks protocol ", *theirs, " and this sidecar protocol ",
                       absl::StrJoin(ours, " or "), "; update the ",
                       *theirs < *ours.rbegin() ? "emitter" : "sidecar")};
  }
  if (!options_.token.empty() && !SameSecret(hello.Text("token"), options_.token)) {
    return Refusal{"bad-token", "the hello's token must be the sidecar's SHARDWIRE_LINK_TOKEN"};
  }
  if (error != nullptr) return Refusal{"bad-hello", error->Located()};

  const std::string_view name = hello.Text("shard");
  const std::string_view boot_id = hello.Text("bootId");
  if (!hello.Integer("protocol") || !IsShardName(name) || !IsShardName(boot_id)) {
    return Refusal{"bad-hello", "protocol is a number; shard and bootId match [A-Za-z0-9_-]{1,64}"};
  }
  const auto shard = shards_.find(Absl(name));
  if (shard == shards_.end()) {
    if (shards_.size() < kMaxShards) return std::nullopt;
    return Refusal{"bad-hello", Cat("this sidecar is at its limit of ", kMaxShards,
                                    " shards; `shardwire shard forget` frees a name")};
  }
  if (!shard->second.holder || shard->second.holder == session.peer.id) return std::nullopt;
  const Session& holder = sessions_.at(*shard->second.holder);
  if (holder.boot_id == boot_id || session.last_heard - holder.last_heard >= kHeldFor) {
    return std::nullopt;
  }
  return Refusal{"shard-in-use", Cat("another running shard is connected as \"", name,
                                     "\"; stop that one, or give this one another name")};
}

std::optional<Refusal> Sessions::Greet(Session& session, const Fields& hello,
                                       const Problem* error) {
  const std::string_view name = hello.Text("shard");
  if (auto refusal = CheckHello(session, hello, error)) {
    if (IsShardName(name)) refusal->shard = name;
    return refusal;
  }
  std::erase_if(refused_, [name](const RefusedLink& one) { return one.refusal.shard == name; });
  Release(session);
  session.shard = name;
  session.boot_id = hello.Text("bootId");
  session.protocol = static_cast<int>(*hello.Integer("protocol"));
  Shard& shard = shards_[session.shard];
  if (shard.holder) {
    Session& replaced = sessions_.at(*shard.holder);
    Release(replaced);
    changes_.replies.push_back({.peer = replaced.peer.id, .close = true});
  }
  shard.holder = session.peer.id;
  session.mode = Session::Mode::kReliable;
  session.seq =
      changes_.marks.emplace_back(MakeLatestBoot(shard, session.shard, session.boot_id)).seq;
  changes_.replies.push_back(
      {session.peer.id, ReplyJson("link.welcome", [&](JsonWriter& json) {
         json.Field("protocol", session.protocol).Field("ack", session.seq).BeginArray("things");
         for (const std::string& thing : options_.things) json.Value(thing);
         json.EndArray();
         if (options_.answers_asks) json.Field("asks", true);
       })});
  return std::nullopt;
}

LinkMark& Sessions::MakeLatestBoot(Shard& shard, std::string_view name, std::string_view boot_id) {
  const auto known = std::find_if(shard.boots.begin(), shard.boots.end(),
                                  [&](const LinkMark& mark) { return mark.boot_id == boot_id; });
  if (known != shard.boots.end()) {
    shard.boots.splice(shard.boots.end(), shard.boots, known);
  } else {
    shard.boots.push_back({std::string(name), std::string(boot_id)});
    if (shard.boots.size() > kBootsKeptPerShard) shard.boots.pop_front();
  }
  return shard.boots.back();
}

std::optional<Refusal> Sessions::OpenPlain(Session& session) {
  if (!options_.token.empty()) {
    return Refusal{"bad-token", "this sidecar has a link token; open with a hello that carries it"};
  }
  session.mode = Session::Mode::kPlain;
  return std::nullopt;
}

void Sessions::Refuse(Session& session, const Refusal& refusal) {
  Count(Counter::kLinksRefused);
  RefusedLink latest{refusal, session.peer.name, 1, session.last_heard};
  const auto earlier = std::ranges::find_if(refused_, [&](const RefusedLink& one) {
    return one.refusal.shard == refusal.shard && one.refusal.code == refusal.code;
  });
  if (earlier != refused_.end()) {
    latest.count += earlier->count;
    refused_.erase(earlier);
  }
  refused_.insert(refused_.begin(), std::move(latest));
  if (refused_.size() > kRefusalsKept) refused_.pop_back();
  Release(session);
  const std::string text = ReplyJson("link.refused", [&](JsonWriter& json) {
    json.Field("code", refusal.code).Field("message", ValidUtf8(refusal.message, kKiB));
  });
  changes_.replies.push_back({session.peer.id, text, true});
}

void Sessions::Answer(const Session& session, std::int64_t id,
                      const std::vector<std::string>& lines) {
  Tell(session, ReplyJson("link.answer", [&](JsonWriter& json) {
         json.Field("id", id).BeginArray("lines");
         for (const std::string& line : lines) json.Value(line);
         json.EndArray();
       }));
}

void Sessions::StartOver(Session& session) {
  Release(session);
  session = {
      .peer = session.peer, .shard = options_.plain_shard, .protocol = options_.plain_protocol};
}

Order Sessions::Sequence(Session& session, std::int64_t seq) {
  if (!std::exchange(session.ack_due, true)) owed_ack_.push_back(session.peer.id);
  std::vector<LinkMark::Run>& runs = shards_[session.shard].boots.back().runs;
  auto run = std::find_if(runs.begin(), runs.end(),
                          [seq](const LinkMark::Run& one) { return one.last >= seq - 1; });
  if (run != runs.end() && run->first <= seq && seq <= run->last) {
    session.seq = std::max(session.seq, run->last);
    return {.duplicate = true};
  }
  Order order;
  if (run != runs.end() && run->last == seq - 1) {
    run->last = seq;
  } else {
    if (seq > session.seq) order.missed = seq - 1 - (run == runs.begin() ? 0 : run[-1].last);
    run = runs.insert(run, {seq, seq});
  }
  session.late = run + 1 == runs.end() ? 0 : session.late + 1;
  if (run + 1 != runs.end() && run[1].first == seq + 1) {
    // A lone number that so many have come after was a mistake, and its own frame is yet to come.
    if (run[1].first != run[1].last || session.late < kLateAfterMistake) run->last = run[1].last;
    runs.erase(run + 1);
  }
  session.seq = run->last;
  session.has_stored = true;
  // A repeat from a forgotten run is stored twice, which is better than a frame that is lost.
  if (runs.size() > kRunsKept) runs.erase(run == runs.begin() ? run + 1 : runs.begin());
  return order;
}

std::optional<std::string> Sessions::End(const Peer& peer) {
  std::optional<std::string> held;
  if (const auto entry = sessions_.find(peer.id); entry != sessions_.end()) {
    if (entry->second.reliable()) held = entry->second.shard;
    Release(entry->second);
    sessions_.erase(entry);
  }
  changes_.replies.push_back({.peer = peer.id, .close = true});
  return held;
}

void Sessions::ResumeListening(Millis uptime) {
  for (auto& [id, session] : sessions_) session.last_heard = uptime;
  for (auto& [name, shard] : shards_) shard.last_heard = uptime;
}

bool Sessions::IsHeld(std::string_view shard) const {
  const auto known = shards_.find(Absl(shard));
  return known != shards_.end() && known->second.holder;
}

void Sessions::Forget(const std::string& shard) {
  shards_.erase(shard);
  changes_.forgotten.push_back(shard);
}

const Session* Sessions::Speaker(std::string_view shard) const {
  const auto known = shards_.find(Absl(shard));
  if (known != shards_.end() && known->second.holder) return &sessions_.at(*known->second.holder);
  if (shard != options_.plain_shard) return nullptr;
  for (const auto& [id, session] : sessions_) {
    if (session.mode == Session::Mode::kPlain) return &session;
  }
  return nullptr;
}

const Session* Sessions::OnlySpeaker() const {
  const Session* found = nullptr;
  for (const auto& [id, session] : sessions_) {
    if (!session.speaks()) continue;
    if (found != nullptr && found->shard != session.shard) return nullptr;
    found = &session;
  }
  return found == nullptr ? nullptr : Speaker(found->shard);
}

bool Sessions::HasSpeaker() const {
  return std::any_of(sessions_.begin(), sessions_.end(),
                     [](const auto& entry) { return entry.second.speaks(); });
}

std::vector<Sessions::Silence> Sessions::Silences(Millis uptime) const {
  std::vector<Silence> silences;
  for (const auto& [name, shard] : shards_) {
    const Millis heard = shard.holder ? sessions_.at(*shard.holder).last_heard : shard.last_heard;
    silences.push_back({name, true, uptime - heard, shard.holder.has_value()});
  }
  std::optional<Millis> plain_heard;
  for (const auto& [id, session] : sessions_) {
    if (session.mode != Session::Mode::kPlain || !session.has_clock) continue;
    plain_heard = std::max(plain_heard.value_or(session.last_heard), session.last_heard);
  }
  if (plain_heard && !IsHeld(options_.plain_shard)) {
    silences.push_back({options_.plain_shard, false, uptime - *plain_heard});
  }
  return silences;
}

Sessions::Changes Sessions::TakeChanges() {
  for (const PeerId peer : owed_ack_) {
    if (const auto entry = sessions_.find(peer); entry != sessions_.end()) SettleAck(entry->second);
  }
  owed_ack_.clear();
  return std::exchange(changes_, {});
}

void Sessions::SettleAck(Session& session) {
  if (!std::exchange(session.ack_due, false)) return;
  LinkMark& mark = shards_[session.shard].boots.back();
  mark.seq = session.seq;
  if (std::exchange(session.has_stored, false)) changes_.marks.push_back(mark);
  changes_.replies.push_back({session.peer.id, ReplyJson("link.ack", [&](JsonWriter& json) {
                                json.Field("seq", session.seq);
                              })});
}

void Sessions::Release(Session& session) {
  SettleAck(session);
  if (session.reliable()) {
    Shard& shard = shards_[session.shard];
    shard.holder.reset();
    shard.last_heard = session.last_heard;
  }
  session.mode = Session::Mode::kClosed;
}

}  // namespace shardwire::link
