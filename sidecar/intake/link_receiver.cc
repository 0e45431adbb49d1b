#include "intake/link_receiver.h"

#include "base/limits.h"

namespace shardwire::intake {
namespace {

// Enough that a sync costs little for each frame, and little enough that acks stay prompt.
constexpr std::size_t kCommitBytes = kMiB;

std::string Describe(const Problem& problem) {
  return ValidUtf8(Cat(problem.code, ": ", problem.Located()), 400);
}

auto Is(link::PeerId peer) {
  return [peer](const auto& waiting) { return waiting.peer.id == peer; };
}

}  // namespace

void LinkReceiver::OnLine(const link::Peer& peer, const link::Line& line) {
  auto waiting = std::ranges::find_if(waiting_, Is(peer.id));
  if (waiting == waiting_.end()) {
    if (Take(peer, line)) return;
    waiting = waiting_.insert(waiting, {peer});
  }
  waiting->lines.emplace_back(line.text, line);
  waiting->bytes += line.text.size() + sizeof line;
}

bool LinkReceiver::TakeWaiting() {
  waiting_.remove_if([this](Waiting& one) {
    for (; !one.lines.empty(); one.lines.pop_front()) {
      auto& [text, line] = one.lines.front();
      line.text = text;
      line.slack = 0;
      if (!HasRoom() || !Take(one.peer, line)) return false;
      one.bytes -= text.size() + sizeof line;
    }
    if (one.ended) End(one.peer);
    return true;
  });
  return !waiting_.empty();
}

bool LinkReceiver::IsFullOf(link::PeerId peer) const {
  const auto waiting = std::ranges::find_if(waiting_, Is(peer));
  return waiting != waiting_.end() && waiting->bytes >= kCommitBytes;
}

bool LinkReceiver::Take(const link::Peer& peer, const link::Line& line) {
  if (!now_) now_ = clock_.Read();
  const Intake::Result result = intake_.Take(peer, line, Arrival::At(*now_));
  if (result.fate == Intake::Fate::kWaits) return false;
  for (Listener* listener : listeners_) listener->OnFrame(result, now_->uptime);
  Log(result);
  return true;
}

void LinkReceiver::Log(const Intake::Result& result) {
  const link::Peer& peer = result.session.peer;
  const std::string& shard = result.session.shard;
  switch (result.fate) {
    case Intake::Fate::kGreeted:
      return link_news_.Write(log::Level::kInfo, "shard ", shard, " connected from ", peer.name,
                              ", boot ", result.session.boot_id, ", after seq ",
                              result.session.seq);
    case Intake::Fate::kRefused:
      return refusals_.Warning("refused ", peer.name, ": ", Describe(result.problems.front()));
    case Intake::Fate::kRejected:
      return rejections_.Warning("rejected a frame of shard ", shard, ": ",
                                 Describe(*FirstError(result.problems)));
    case Intake::Fate::kAccepted:
      if (result.frame.seq && !result.session.reliable()) {
        unacked_.Warning(
            peer.name,
            " numbers its frames but sent no hello, so they are not acked, and count as shard \"",
            shard, "\"");
      }
      if (result.problems.empty()) return;
      return warnings_.Warning("shard ", shard, " sent a ", result.frame.kind,
                               " with a warning: ", Describe(result.problems.front()));
    case Intake::Fate::kDuplicate:
      return duplicates_.Warning("shard ", shard, " sent seq ", *result.frame.seq, " after ",
                                 result.session.seq, ", so it was dropped as a duplicate");
    case Intake::Fate::kDropped:
    case Intake::Fate::kWaits:
    case Intake::Fate::kAsked:
      return;
  }
}

void LinkReceiver::OnEnd(const link::Peer& peer) {
  const auto waiting = std::ranges::find_if(waiting_, Is(peer.id));
  if (waiting == waiting_.end()) return End(peer);
  waiting->ended = true;
}

void LinkReceiver::End(const link::Peer& peer) {
  if (const auto shard = intake_.sessions().End(peer)) {
    link_news_.Write(log::Level::kInfo, "shard ", *shard, " disconnected");
  }
}

bool LinkReceiver::HasRoom() const { return log_.pending_bytes() < kCommitBytes; }

}  // namespace shardwire::intake
