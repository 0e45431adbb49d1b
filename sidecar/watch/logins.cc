#include "watch/logins.h"

#include <algorithm>

#include "base/counters.h"
#include "base/text.h"

namespace shardwire::watch {
namespace {

constexpr std::chrono::hours kNewAddressStandsFor(24);
constexpr std::chrono::days kLoginIsRecentFor(7);

struct Login {
  explicit Login(const Fact& fact)
      : acct(fact.acct),
        ip(fact.data.Text("ip")),
        accepted(fact.derived.verdict == "accepted"),
        bad_password(fact.derived.verdict == "rejected" && fact.data.Text("reason") == "BadPass") {}

  // ServUO's names are 30 characters at most, so a longer one has no owner to warn.
  bool NamesAnAccount() const { return !acct.empty() && acct.view().size() <= kMaxAccountBytes; }

  std::uint64_t AddressHash() const { return StableHash(LowerCase(ip)); }

  Word acct;
  std::string_view ip;
  bool accepted;
  bool bad_password;
};

bool Stands(const ShardState& shard, const AlertKey& key) {
  return shard.alerts.Find(key) != nullptr && shard.alerts.WakeOf(key) > shard.clock;
}

void NoteFailure(ShardState& shard, const Login& login, Instant at,
                 const AlertSettings::LoginFailures& rule) {
  std::vector<Instant>& times = shard.failures.Edit(login.acct);
  // By the frames' own times, which stay true to one another while the clock waits out a step back.
  std::erase_if(times, [&](Instant old) { return std::chrono::abs(at - old) > rule.window; });
  times.push_back(at);
  if (std::ssize(times) > rule.count) times.erase(times.begin(), times.end() - rule.count);
  const Instant quiet_at = shard.clock + rule.window;
  shard.failures.SetWake(login.acct, quiet_at);
  for (const Symbol kind : {catalog::kLoginFailures, catalog::kLoginAfterFailures}) {
    const AlertKey key{login.acct, kind};
    // At the window's very end the old failures still count, so an expiry would be raised again.
    if (shard.alerts.Find(key) != nullptr && shard.alerts.WakeOf(key) >= shard.clock) {
      shard.alerts.SetWake(key, quiet_at);
    }
  }
}

void NoteAddress(ShardState& shard, const Login& login) {
  std::vector<std::uint64_t>& known = shard.addresses.Edit(login.acct);
  std::erase(known, login.AddressHash());
  known.push_back(login.AddressHash());
  if (known.size() > kMaxAddresses) known.erase(known.begin());
  shard.addresses.SetWake(login.acct, shard.clock);
}

void NoteRecent(ShardState& shard, const Login& login, Position position) {
  std::vector<Position>& latest = shard.recent_logins.Edit(login.acct);
  if (latest.size() == kMaxRecentLogins) latest.erase(latest.begin());
  latest.push_back(position);
  shard.recent_logins.SetWake(login.acct, shard.clock);
}

}  // namespace

std::optional<AttemptKey> OldestAttempt(const ShardState& shard, const Word& acct, const Word& ip) {
  std::optional<AttemptKey> oldest;
  shard.attempts.ForEachFrom({acct, ip}, [&](const AttemptKey& key, const Attempt&) {
    if (key.acct == acct && key.ip == ip) oldest = key;
    return false;
  });
  return oldest;
}

void ApplyLogin(ShardState& shard, const Fact& fact, const AlertSettings& settings) {
  const Login login(fact);
  if (fact.type == Fact::Type::kAttempt) {
    const AttemptKey key{login.acct, login.ip, fact.position};
    shard.attempts.Edit(key) = {Cat(fact.data.Text("acct")), Cat(fact.data.Text("via")), fact.time};
    return shard.attempts.SetWake(key, shard.clock + settings.unconfirmed_after);
  }
  if (const auto oldest = OldestAttempt(shard, login.acct, login.ip)) shard.attempts.Erase(*oldest);
  if (!login.NamesAnAccount() || fact.derived.probe) return;
  NoteRecent(shard, login, fact.position);
  if (login.bad_password) NoteFailure(shard, login, fact.time, settings.login_failures);
  // Addresses are personal data, so they are kept only for the rule that needs them.
  if (login.accepted && !login.ip.empty() && settings.login_new_address) NoteAddress(shard, login);
}

void ForgetOldLogins(ShardState& shard) {
  while (const auto acct = shard.failures.NextDue(shard.clock - Millis(1)))
    shard.failures.Erase(*acct);
  while (const auto acct =
             shard.recent_logins.NextDue(shard.clock - kLoginIsRecentFor, kMaxRecentAccounts))
    shard.recent_logins.Erase(*acct);
  const auto evict = [](auto& table, std::size_t capacity) {
    while (const auto acct = table.NextDue(kAtOnce, capacity)) {
      table.Erase(*acct);
      Count(Counter::kAccountsForgotten);
    }
  };
  evict(shard.failures, kMaxFailingAccounts);
  evict(shard.addresses, kMaxKnownAccounts);
}

void PullBackLogins(ShardState& shard, Instant now, const AlertSettings& settings) {
  shard.attempts.PullBackTimers(now + settings.unconfirmed_after);
  shard.failures.PullBackTimers(now + settings.login_failures.window);
  shard.alerts.PullBackTimers(now + settings.login_failures.window);
  shard.addresses.PullBackTimers(now);
  shard.recent_logins.PullBackTimers(now);
}

Instant ExpiryOfNew(const ShardState& shard, const AlertKey& key, const AlertSettings& settings) {
  if (key.rule == catalog::kLoginNewAddress) return shard.clock + kNewAddressStandsFor;
  const AlertKey failures{key.acct, catalog::kLoginFailures};
  if (key.rule == catalog::kLoginAfterFailures && Stands(shard, failures)) {
    return *shard.alerts.WakeOf(failures);
  }
  return shard.clock + settings.login_failures.window;
}

bool IsFromNewAddress(const ShardState& shard, const Fact& result, const AlertSettings& settings) {
  if (!settings.login_new_address) return false;
  const Login login(result);
  const std::vector<std::uint64_t>* known = shard.addresses.Find(login.acct);
  return login.accepted && !login.ip.empty() && known != nullptr &&
         std::count(known->begin(), known->end(), login.AddressHash()) == 0;
}

std::vector<Symbol> AlertsRaisedBy(const ShardState& shard, const Fact& result,
                                   bool from_new_address, const AlertSettings& settings) {
  const Login login(result);
  std::vector<Symbol> alerts;
  const auto raise_once = [&](Symbol rule) {
    if (!Stands(shard, {login.acct, rule, rule == catalog::kLoginNewAddress ? login.ip : ""}))
      alerts.push_back(rule);
  };
  if (login.bad_password && settings.login_failures.enabled) {
    const std::vector<Instant>* times = shard.failures.Find(login.acct);
    if (times != nullptr && std::ssize(*times) >= settings.login_failures.count) {
      raise_once(catalog::kLoginFailures);
    }
  }
  if (login.accepted && settings.login_after_failures &&
      Stands(shard, {login.acct, catalog::kLoginFailures})) {
    raise_once(catalog::kLoginAfterFailures);
  }
  if (from_new_address) raise_once(catalog::kLoginNewAddress);
  return alerts;
}

}  // namespace shardwire::watch
