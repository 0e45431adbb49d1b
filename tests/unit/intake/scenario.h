// A shard on a reliable link, played through the real intake.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "base/text.h"
#include "config/settings.h"
#include "intake/intake.h"

namespace shardwire::intake {

using Lines = std::vector<std::string>;

inline constexpr Instant kStart = FromUnixMillis(1'788'220'800'000);  // 2026-09-01T00:00:00Z

const catalog::Catalog& BuiltInCatalog();
// Also checks each event against the schema of its type.
Lines PendingEvents(const EventLog& log);

// These give a frame's members, without braces, `seq` or `t`. Times count from kStart.
std::string Hello(const std::string& boot, const std::string& shard = "britannia");
std::string Heartbeat(int dropped = 0);
std::string Vendor(int serial, Millis due, const std::string& acct = "Aldric");
std::string House(int serial, const std::string& stage, std::optional<Millis> next_stage = {},
                  const std::string& acct = "Aldric");
std::string Removed(const std::string& kind, int serial);
std::string Begin(const std::string& of);
std::string End(const std::string& of, std::size_t count);
std::string LoginAttempt(const std::string& acct, const std::string& ip = "192.0.2.1");
// With no reason, it is accepted.
std::string LoginResult(const std::string& acct, const std::string& reason,
                        const std::string& ip = "192.0.2.1");
std::string Stamped(const std::string& members, Millis at, std::int64_t seq = 0);

class Scenario {
 public:
  // Opens with a hello.
  explicit Scenario(const Lines& settings = {});

  // Each returns the events caused, such as "alert.raised 72h" or "alert.cleared removed",
  // joined by commas. Login and shard alerts show their rule, having no level.
  std::string Send(Millis at, const std::string& members);
  std::string Tick(Millis at) { return Send(at, Heartbeat()); }
  std::string Greet(Millis at, const std::string& boot);
  std::string Sweep(Millis at, const std::string& of, const Lines& frames);
  std::string SendPlain(link::PeerId peer, Millis at, const std::string& members);
  std::string Silence(Millis length);
  void SkipFrame() { ++seq_; }

  // From the events of the last call; a negative index counts from the end. Absent is "".
  std::string Data(const std::string& pointer, int index = -1) const;
  const Lines& events() const { return events_; }
  const watch::ShardState& shard() { return state_.Shard("britannia"); }

  Instant wall = kStart + std::chrono::days(100);

 private:
  std::string Take(link::PeerId peer, const std::string& line);
  std::string Summary(std::size_t first);

  catalog::Catalog catalog_;
  EventLog log_{{.epoch = 1}};
  watch::State state_;
  Intake intake_;
  std::string boot_;
  std::int64_t seq_ = 0;
  Lines events_;
};

}  // namespace shardwire::intake
