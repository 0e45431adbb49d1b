// The link's rules, apart from any socket: hellos, sequence numbers and acks.
//
// Replies are only queued here. The caller sends them after the commit that holds the frames and
// the marks, which is what makes an ack mean "on disk".
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "base/instant.h"
#include "base/problem.h"
#include "event/batch.h"
#include "json/fields.h"
#include "link/peer.h"

namespace shardwire::link {

struct Session {
  enum class Mode { kNew, kPlain, kReliable, kClosed };

  bool reliable() const { return mode == Mode::kReliable; }
  bool speaks() const { return reliable() || mode == Mode::kPlain; }

  Peer peer;
  Mode mode = Mode::kNew;
  std::string shard;
  std::string boot_id;
  int protocol = 0;
  std::int64_t seq = 0;   // What the next ack will say.
  std::int64_t late = 0;  // Frames in a row that came after a higher `seq`.
  std::int64_t unnumbered =
      0;  // Lines rejected since the last `seq`, with none that could be read.
  Millis last_heard{};
  bool ack_due = false;
  bool has_stored = false;  // Since the last ack.
  bool has_clock = false;   // A plain link has set its shard's clock.
};

struct Refusal {
  std::string_view code;
  std::string message;
  std::string shard;  // The name that a hello gave, where it could be one.
};

// The latest refusal of one name for one cause.
struct RefusedLink {
  Refusal refusal;
  std::string peer;
  std::int64_t count = 0;
  Millis uptime{};
};

// What a frame's `seq` says about it.
struct Order {
  bool duplicate = false;
  std::int64_t missed = 0;  // How many numbers were skipped just before it.
};

class Sessions {
 public:
  struct Options {
    int plain_protocol = 0;
    std::set<int> protocols;
    std::string plain_shard;
    std::string token;
    std::vector<std::string> things;  // That are watched.
    bool answers_asks = false;
  };

  // `marks` are what the store holds, oldest first.
  Sessions(Options options, const std::vector<LinkMark>& marks);

  Session& Hear(const Peer& peer, Millis uptime);
  // `error` is the hello's first validation error, if any.
  std::optional<Refusal> Greet(Session& session, const Fields& hello, const Problem* error);
  // For a link whose first frame is no hello.
  std::optional<Refusal> OpenPlain(Session& session);
  void Refuse(Session& session, const Refusal& refusal);
  // The latest few, newest first. A name's refusals go once a hello of that name is welcomed.
  const std::vector<RefusedLink>& refused() const { return refused_; }
  // As if the peer had just connected.
  void StartOver(Session& session);
  // Only a number that is stored is a duplicate, so one wild `seq` costs no later frame.
  Order Sequence(Session& session, std::int64_t seq);
  // Returns the shard that the peer held, if any.
  std::optional<std::string> End(const Peer& peer);
  // Silence while we were not reading says nothing about a peer.
  void ResumeListening(Millis uptime);

  // Whether an open reliable link holds the name.
  bool IsHeld(std::string_view shard) const;
  // Only for a shard that is not held.
  void Forget(const std::string& shard);

  // The open link that speaks for a shard, or null.
  const Session* Speaker(std::string_view shard) const;

  // Null where no shard, or more than one, has an open link.
  const Session* OnlySpeaker() const;
  bool HasSpeaker() const;
  // Queues a frame of our own, behind the replies so far.
  void Tell(const Session& session, std::string json) {
    changes_.replies.push_back({session.peer.id, std::move(json)});
  }
  void Answer(const Session& session, std::int64_t id, const std::vector<std::string>& lines);

  // How long each shard has been silent: those that have ever sent a hello, connected or not, and
  // those whose clock an open plain link has set.
  struct Silence {
    std::string_view shard;
    bool reliable = false;
    Millis length{};
    bool connected = true;
  };
  std::vector<Silence> Silences(Millis uptime) const;

  // What has changed since the last call. The marks go into the commit; the replies follow it.
  struct Changes {
    std::vector<std::string> forgotten;
    std::vector<LinkMark> marks;
    std::vector<Reply> replies;
  };
  Changes TakeChanges();
  bool has_replies() const { return !changes_.replies.empty(); }

 private:
  struct Shard {
    std::list<LinkMark> boots;  // Latest last.
    std::optional<PeerId> holder;
    Millis last_heard{};  // From a holder that has gone.
  };

  std::optional<Refusal> CheckHello(const Session& session, const Fields& hello,
                                    const Problem* error) const;
  static LinkMark& MakeLatestBoot(Shard& shard, std::string_view name, std::string_view boot_id);
  void SettleAck(Session& session);
  void Release(Session& session);

  Options options_;
  absl::node_hash_map<PeerId, Session> sessions_;
  absl::flat_hash_map<std::string, Shard> shards_;
  std::vector<RefusedLink> refused_;
  std::vector<PeerId> owed_ack_;
  Changes changes_;
};

}  // namespace shardwire::link
