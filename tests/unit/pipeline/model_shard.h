// A small game and its emitter, which share no code with the rules or the simulator.

#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "base/instant.h"
#include "base/text.h"
#include "simulate/dice.h"

namespace shardwire::pipeline {

class ModelShard {
 public:
  struct Thing {
    std::string acct;
    Instant ends_at;  // A house is Greatly worn for the last two days, and IDOC for the last one.
    Instant owner;    // When its account was made, which tells the owners of one name apart.
  };
  using Things = std::map<int, Thing>;  // Houses have even serials, and vendors odd ones.
  struct Moment {
    Instant now;
    Things things;
  };
  struct Frame {
    std::int64_t seq;
    std::string mark;  // Only this frame has it.
    std::string line;
  };

  ModelShard(std::string shard, bool is_reliable, Instant start, simulate::Dice& dice)
      : name(std::move(shard)), reliable(is_reliable), now(start), dice_(dice) {
    saved_accounts_ = accounts = {{"aldric", NewOwner()}, {"brina", NewOwner()}};
  }

  const std::string name;
  const bool reliable;  // A plain link has no boots, so this model gives it only houses.
  Instant now;
  Millis clock_error{};
  Things things;
  std::deque<Frame> unacked;
  std::int64_t last_seq = 0;
  std::set<std::string> ever_true;  // Each serial, account and date that the game has held.
  std::map<std::string, Instant> accounts;
  std::set<Instant> ever_ended;
  std::map<std::string, Moment, std::less<>>
      moments;  // The game as each frame left it, by its mark.

  static std::string Claim(int serial, std::string_view acct, std::optional<Instant> due) {
    return Cat(serial, " ", acct, " ", due ? FormatInstant(*due) : "");
  }

  // The level that the contract has standing now, or nothing.
  std::string LevelOf(int serial) const {
    using std::chrono::hours;
    const Millis left = things.at(serial).ends_at - now;
    if (serial % 2 == 0) return left <= hours(24) ? "IDOC" : left <= hours(48) ? "Greatly" : "";
    return left <= hours(24) ? "24h" : left <= hours(72) ? "72h" : "";
  }

  void Live() {
    now += std::chrono::minutes(dice_.Between(1, 240));
    const int serial =
        static_cast<int>(dice_.Between(1, 6)) * 2 + (reliable && dice_.OneIn(2) ? 1 : 0);
    if (dice_.OneIn(3)) {
      // Whole multiples of two hours, so that no change counts as mere drift.
      const auto start =
          std::chrono::floor<std::chrono::duration<std::int64_t, std::ratio<7200>>>(now);
      const std::string acct = dice_.OneIn(5) ? "brina" : "aldric";
      things[serial] = {acct, start + std::chrono::hours(2 * dice_.Between(2, 60)), accounts[acct]};
      List(serial);
    }
    for (const auto& [one, thing] : Things(things)) {
      if (thing.ends_at <= now) {
        Remove(one);
      } else if (one % 2 == 0) {
        List(one);
      }
    }
    if (dice_.OneIn(10)) {
      saved_ = things;
      saved_accounts_ = accounts;
    }
    Beat();
  }

  // The account is deleted, and somebody else takes its name.
  void Retake(const std::string& acct) {
    for (const auto& [serial, thing] : Things(things)) {
      if (thing.acct == acct) Remove(serial);
    }
    Send("account.removed", Cat(R"("acct":")", acct, "\",", CreatedOf(acct)));
    ever_ended.insert(std::exchange(accounts[acct], NewOwner()));
  }

  // Returns its hash.
  std::string IssueLinkCode(const std::string& acct) {
    const std::string half =
        Cat(absl::Hex(dice_.Roll(), absl::kZeroPad16), absl::Hex(dice_.Roll(), absl::kZeroPad16));
    Send("account.link.code",
         Cat(R"("acct":")", acct, R"(","expiresAt":"2100-01-01T00:00:00Z","codeSha256":")", half,
             half, "\",", CreatedOf(acct)));
    return half + half;
  }

  void ShutDown() { Send("server.shutdown", R"("crashed":false)"); }

  void Beat() { Send("server.heartbeat", R"("online":1)"); }

  void Sweep() {
    for (const int odd : {0, 1}) {
      const std::string of = odd == 0 ? R"("of":"houses")" : R"("of":"vendors")";
      int count = 0;
      Send("sweep.begin", of);
      for (const auto& [serial, thing] : things) {
        if (serial % 2 != odd) continue;
        List(serial);
        ++count;
      }
      Send("sweep.end", Cat(of, R"(,"count":)", count));
    }
  }

  void Reboot(bool rolls_back) {
    if (rolls_back) {
      things = saved_;
      for (const auto& [acct, owner] : std::exchange(accounts, saved_accounts_)) {
        if (owner != accounts[acct]) ever_ended.insert(owner);
      }
    }
    std::erase_if(things, [this](const auto& one) { return one.second.ends_at <= now; });
    unacked.clear();
    last_seq = 0;
    ++boot_;
  }

  std::string Hello() const {
    return Cat(R"({"kind":"server.hello","protocol":5,"shard":")", name, R"(","bootId":"b)", boot_,
               "\"}");
  }

  void Send(const std::string& kind, const std::string& members) {
    const std::string mark = Cat(name, "-", boot_, "-", ++last_seq);
    moments[mark] = {now, things};
    unacked.push_back({last_seq, mark,
                       Cat(R"({"kind":")", kind, R"(","t":)", ToUnixMillis(now + clock_error),
                           reliable ? Cat(R"(,"seq":)", last_seq) : "", R"(,"mark":")", mark, "\",",
                           members, "}")});
  }

 private:
  Instant NewOwner() { return FromUnixMillis(1'700'000'000'000 + ++owners_); }
  std::string CreatedOf(const std::string& acct) {
    return Cat(R"("acctCreated":")", FormatInstant(accounts[acct]), "\"");
  }

  void Remove(int serial) {
    things.erase(serial);
    Send(serial % 2 == 0 ? "house.removed" : "vendor.removed",
         Cat(R"("serial":"0x)", absl::Hex(serial), "\""));
  }

  void List(int serial) {
    const Thing& thing = things.at(serial);
    const std::string level = LevelOf(serial);
    const std::string due = FormatInstant(thing.ends_at);
    const std::string start =
        Cat(R"("serial":"0x)", absl::Hex(serial), R"(","ownerAcct":")", thing.acct, "\",",
            CreatedOf(thing.acct), R"(,"ownerName":")", FormatInstant(thing.owner),
            R"(","name":"of )", ToUnixMillis(thing.owner), "\",");
    const bool dated = serial % 2 == 1 || level == "IDOC";
    ever_true.insert(
        Claim(serial, thing.acct, dated ? std::optional(thing.ends_at) : std::nullopt));
    if (serial % 2 == 1) {
      return Send(
          "vendor.listing",
          Cat(start, R"("fees":{"funds":1,"chargePerPeriod":60,"nextPayAt":")", due, "\"}"));
    }
    Send("house.decay", Cat(start, R"("stage":")", level.empty() ? "Fairly" : level,
                            R"(","schedule":{"dynamicDecay":true,"nextStage":")", due, "\"}"));
  }

  simulate::Dice& dice_;
  Things saved_;
  std::map<std::string, Instant> saved_accounts_;
  int owners_ = 0;
  int boot_ = 1;
};

}  // namespace shardwire::pipeline
