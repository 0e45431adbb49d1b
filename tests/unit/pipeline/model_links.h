// The connections of several model shards, as the sidecar's link::Server.

#pragma once

#include <list>

#include "json/fields.h"
#include "link/server.h"
#include "pipeline/model_shard.h"
#include "support/fake_clock.h"

namespace shardwire::pipeline {

class ModelLinks : public link::Server {
 public:
  struct Link {
    ModelShard shard;
    link::PeerId peer = 0;  // 0 while it is not connected.
    bool sweeps = true;     // As it connects.
    bool welcomed = false;
    std::int64_t sent = 0;
    std::string answer;  // To the latest ask.
  };

  explicit ModelLinks(FakeClock& clock) : clock_(clock) {}

  std::list<Link> links;
  std::vector<std::string> acked;  // Each frame's mark.

  void Attach(link::Receiver& receiver) {
    receiver_ = &receiver;
    for (Link& one : links) one.peer = 0;
  }

  void Cut(Link& one) {
    if (one.peer != 0) receiver_->OnEnd({std::exchange(one.peer, 0)});
  }

  void Inject(const Link& one, const std::string& line) {
    if (one.peer != 0 && one.welcomed) receiver_->OnLine({one.peer}, {line});
  }

  // On a plain link of its own.
  void Intrude(const std::vector<std::string>& lines) {
    const link::Peer peer{++last_peer_};
    for (const std::string& line : lines) receiver_->OnLine(peer, {line});
    receiver_->OnEnd(peer);
  }

  bool quiet() const {
    return std::all_of(links.begin(), links.end(),
                       [](const Link& one) { return one.peer != 0 && one.shard.unacked.empty(); });
  }

  void Poll(Millis at_most) override {
    clock_.Sleep(std::max(at_most, Millis(1)));
    for (Link& one : links) {
      if (one.peer == 0) {
        one.peer = ++last_peer_;
        one.welcomed = !one.shard.reliable;
        one.sent = 0;
        if (one.sweeps) one.shard.Sweep();
        if (one.shard.reliable) receiver_->OnLine({one.peer}, {one.shard.Hello()});
      }
      for (const ModelShard::Frame& frame : one.shard.unacked) {
        if (!one.welcomed || frame.seq <= one.sent) continue;
        receiver_->OnLine({one.peer}, {frame.line});
        one.sent = frame.seq;
      }
      if (!one.shard.reliable) one.shard.unacked.clear();
    }
  }

  void Send(const link::Reply& reply) override {
    for (Link& one : links) {
      if (one.peer != reply.peer) continue;
      if (reply.close) one.peer = 0;
      if (reply.json.empty()) return;
      if (reply.json.find("link.answer") != std::string::npos) one.answer = reply.json;
      const Fields json(parser_.parse(reply.json).value());
      one.welcomed = one.welcomed || json.Has("ack");
      std::int64_t seq = json.Integer("ack").value_or(json.Integer("seq").value_or(0));
      if (seq > one.shard.last_seq) seq = one.sent;  // A wild number acks only what went before it.
      for (auto& queue = one.shard.unacked; !queue.empty() && queue.front().seq <= seq;
           queue.pop_front()) {
        acked.push_back(queue.front().mark);
      }
    }
  }

  void Interrupt() override {}
  Address tcp_address() const override { return {}; }
  std::string zmq_endpoint() const override { return {}; }

 private:
  FakeClock& clock_;
  link::Receiver* receiver_ = nullptr;
  link::PeerId last_peer_ = 0;
  simdjson::dom::parser parser_;
};

}  // namespace shardwire::pipeline
