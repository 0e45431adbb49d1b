#include "notify/book.h"

#include "base/tagged.h"

namespace shardwire::notify {
namespace {

constexpr std::size_t kMaxSubscribers = 200'000;

Account AccountOf(const std::string& key) {
  const std::size_t slash = key.find('/');
  return {key.substr(0, slash), key.substr(slash + 1)};
}

bool IsExpiring(const Subscriber& one) {
  return one.code || !one.farewells.empty() || !one.requests.empty() ||
         (one.remark && one.remark->first_shown_at);
}

// Returns whether anything went.
bool DropExpired(Subscriber& one, Instant now) {
  const auto drop = [](auto& part, bool has_expired) {
    if (has_expired) part.reset();
    return has_expired ? 1 : 0;
  };
  const Date shown_at = one.remark ? one.remark->first_shown_at : Date();
  // A time far ahead shows that the machine's clock has been set back.
  const auto is_over = [now](Instant at) { return at <= now || at > now + std::chrono::days(4); };
  if (one.code && one.code->expires_at <= now && !one.code->sent && one.code->failure.empty()) {
    one.FailCode("the shard could not send it in time; ask for a new one", now);
    return true;
  }
  return drop(one.code, one.code && is_over(one.code->expires_at)) +
             drop(one.remark, shown_at && is_over(*shown_at + std::chrono::days(3))) +
             std::erase_if(one.farewells,
                           [&](const Farewell& last) { return is_over(last.expires_at()); }) +
             std::erase_if(one.requests,
                           [&](const Request& request) {
                             return is_over(request.at + std::chrono::days(1));
                           }) >
         0;
}

}  // namespace

void Book::Load(const store::SubscriberRecords& records) {
  Adopt(records);
  OnSynced(unsynced().revision);
}

void Book::Adopt(const store::SubscriberRecords& records) {
  const std::lock_guard lock(mutex_);
  for (const auto& [key, record] : records) Put(AccountOf(key), tagged::Decode<Subscriber>(record));
}

bool Book::Offers(Channel channel) const {
  const std::lock_guard lock(mutex_);
  return changed_for_.contains(channel);
}

void Book::SetDelayed(Channel channel, bool is_delayed) {
  const std::lock_guard lock(mutex_);
  delayed_[channel] = is_delayed;
}

bool Book::IsDelayed(Channel channel) const {
  const std::lock_guard lock(mutex_);
  return delayed_.contains(channel) && delayed_.at(channel);
}

void Book::WakeWith(std::function<void()> wake) {
  const std::lock_guard lock(mutex_);
  wake_ = std::move(wake);
}

std::optional<Subscriber> Book::Find(const Account& account) const {
  const std::lock_guard lock(mutex_);
  const auto found = subscribers_.find(account);
  return found == subscribers_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Account> Book::Where(
    absl::FunctionRef<bool(const Account&, const Subscriber&)> chosen) const {
  const std::lock_guard lock(mutex_);
  std::vector<Account> accounts;
  for (const auto& [account, subscriber] : subscribers_) {
    if (chosen(account, subscriber)) accounts.push_back(account);
  }
  return accounts;
}

std::int64_t Book::CountOf(Channel channel) const {
  const std::lock_guard lock(mutex_);
  return counts_.contains(channel) ? counts_.at(channel) : 0;
}

std::int64_t Book::CodesFor(const Destination& to) const {
  const std::lock_guard lock(mutex_);
  const std::uint64_t fingerprint = to.Fingerprint();
  std::int64_t count = 0;
  for (const Account& account : expiring_)
    count +=
        std::ranges::count(subscribers_.at(account).requests, fingerprint, &Request::fingerprint);
  return count;
}

bool Book::is_full() const {
  const std::lock_guard lock(mutex_);
  return subscribers_.size() >= kMaxSubscribers;
}

void Book::Put(const Account& account, std::optional<Subscriber> subscriber) {
  const auto old = subscribers_.extract(account);
  if (old && old.mapped().subscription) --counts_[old.mapped().subscription->to.channel];
  expiring_.erase(account);
  unsynced_[account] = ++revision_;
  if (!subscriber || (!subscriber->ever_subscribed && !IsExpiring(*subscriber))) return;
  if (subscriber->subscription) ++counts_[subscriber->subscription->to.channel];
  if (IsExpiring(*subscriber)) expiring_.insert(account);
  subscribers_.emplace(account, *std::move(subscriber));
}

void Book::Apply(const Account& account, Instant now, Change change) {
  Subscriber subscriber = subscribers_.contains(account) ? subscribers_.at(account) : Subscriber();
  const std::string before = tagged::Encode(subscriber);
  change(subscriber);
  if (tagged::Encode(subscriber) == before) return;
  subscriber.changed_at = std::max(now, subscriber.changed_at + Millis(1));
  Put(account, std::move(subscriber));
}

void Book::Edit(const Account& account, Instant now, Change change) {
  const std::lock_guard lock(mutex_);
  Apply(account, now, change);
}

Book::Revision Book::EditKnown(const Account& account, Instant now, Change change) {
  const std::lock_guard lock(mutex_);
  if (subscribers_.contains(account)) Apply(account, now, change);
  if (wake_ && revision_ > synced_) wake_();
  return revision_;
}

void Book::Tidy(Instant now) {
  const std::lock_guard lock(mutex_);
  std::vector<Account> changed;
  for (const Account& account : expiring_) {
    if (DropExpired(subscribers_.at(account), now)) changed.push_back(account);
  }
  for (const Account& account : changed) Put(account, subscribers_.at(account));
}

Book::Unsynced Book::unsynced() const {
  const std::lock_guard lock(mutex_);
  Unsynced changes{.revision = revision_};
  for (const auto& [account, unused] : unsynced_) {
    const auto found = subscribers_.find(account);
    changes.records[Cat(account.shard, "/", account.acct)] =
        found == subscribers_.end() ? "" : tagged::Encode(found->second);
  }
  return changes;
}

bool Book::OnSynced(Revision revision) {
  const std::lock_guard lock(mutex_);
  synced_ = revision;
  std::set<Account> changed = std::exchange(noticed_, {});
  std::erase_if(unsynced_, [&](const auto& one) {
    if (one.second <= revision) changed.insert(one.first);
    return one.second <= revision;
  });
  for (auto& [channel, accounts] : changed_for_) accounts.insert(changed.begin(), changed.end());
  return !changed.empty();
}

bool Book::IsSynced(Revision revision) const {
  const std::lock_guard lock(mutex_);
  return revision <= synced_;
}

std::set<Account> Book::TakeChanged(Channel channel) {
  const std::lock_guard lock(mutex_);
  return std::exchange(changed_for_.at(channel), {});
}

void Book::OnNotice(std::string_view shard, const Word& acct) {
  const std::lock_guard lock(mutex_);
  if (Account account{Cat(shard), Cat(acct.view())}; subscribers_.contains(account))
    noticed_.insert(std::move(account));
}

void Book::OnEnded(std::string_view shard, const std::optional<Word>& acct) {
  const auto is_of_shard = [shard](const Account& one, const Subscriber&) {
    return one.shard == shard;
  };
  for (const Account& account :
       acct ? std::vector{Account{Cat(shard), Cat(acct->view())}} : Where(is_of_shard))
    EditKnown(account, {}, [](Subscriber& subscriber) { subscriber.Forget(); });
}

void Book::OnErased(std::string_view shard, const Word& acct) {
  const std::lock_guard lock(mutex_);
  if (const Account account{Cat(shard), Cat(acct.view())}; subscribers_.contains(account))
    Put(account, std::nullopt);
}

store::SubscriberRecords NotOlder(store::SubscriberRecords records,
                                  const store::SubscriberRecords& others) {
  std::erase_if(records, [&others](const auto& one) {
    return others.contains(one.first) &&
           tagged::Decode<Subscriber>(one.second).changed_at <
               tagged::Decode<Subscriber>(others.at(one.first)).changed_at;
  });
  return records;
}

}  // namespace shardwire::notify
