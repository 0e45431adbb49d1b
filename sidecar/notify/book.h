// The subscribers of every shard. Any thread may use it, and only intake's commits store it.
//
// - An address is here and nowhere else: not in an event, a note or a checkpoint.
// - A courier hears of a change only once it is synced.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "notify/subscriber.h"
#include "store/format.h"
#include "watch/state.h"

namespace shardwire::notify {

struct Account {
  std::string shard;
  std::string acct;  // In lower case.

  auto operator<=>(const Account&) const = default;  // NOLINT(modernize-use-nullptr)
};

class Book final : public watch::AccountWatcher {
 public:
  using Revision = std::int64_t;
  using Change = absl::FunctionRef<void(Subscriber&)>;

  void Load(const store::SubscriberRecords& records);
  // Puts these in the place of its own, as they are.
  void Adopt(const store::SubscriberRecords& records);
  // Before any courier runs.
  void Offer(Channel channel) { changed_for_[channel]; }
  bool Offers(Channel channel) const;
  // Whether a code would have to wait.
  void SetDelayed(Channel channel, bool is_delayed);
  bool IsDelayed(Channel channel) const;
  // `wake` brings on a commit.
  void WakeWith(std::function<void()> wake);

  std::optional<Subscriber> Find(const Account& account) const;
  std::vector<Account> Where(
      absl::FunctionRef<bool(const Account&, const Subscriber&)> chosen) const;
  std::int64_t CountOf(Channel channel) const;
  // Of the last day, by any account.
  std::int64_t CodesFor(const Destination& to) const;
  bool is_full() const;

  // Makes the record where there is none.
  void Edit(const Account& account, Instant now, Change change);
  // Only where there is one, since it may have been erased meanwhile.
  Revision EditKnown(const Account& account, Instant now, Change change);
  // Drops what has expired.
  void Tidy(Instant now);

  // For the intake thread, around a commit. OnSynced returns whether a courier has cause to look.
  struct Unsynced {
    store::SubscriberRecords records;
    Revision revision = 0;
  };
  Unsynced unsynced() const;
  bool OnSynced(Revision revision);

  bool IsSynced(Revision revision) const;
  // Those whose record or notice has changed since the last call.
  std::set<Account> TakeChanged(Channel channel);

  void OnNotice(std::string_view shard, const Word& acct) override;
  void OnEnded(std::string_view shard, const std::optional<Word>& acct) override;
  void OnErased(std::string_view shard, const Word& acct) override;

 private:
  // These need the lock. With no subscriber, the record goes.
  void Put(const Account& account, std::optional<Subscriber> subscriber);
  void Apply(const Account& account, Instant now, Change change);

  mutable std::recursive_mutex mutex_;  // Guards all below. A Change may look into the book.
  std::map<Account, Subscriber> subscribers_;
  std::set<Account> expiring_;  // Those that hold something that expires.
  std::map<Channel, std::int64_t> counts_;
  std::map<Account, Revision> unsynced_;
  std::set<Account> noticed_;
  std::map<Channel, std::set<Account>> changed_for_;  // For each that is offered.
  std::map<Channel, bool> delayed_;
  Revision revision_ = 0;
  Revision synced_ = 0;
  std::function<void()> wake_;
};

// Those of `records` that are not older than their like in `others`.
store::SubscriberRecords NotOlder(store::SubscriberRecords records,
                                  const store::SubscriberRecords& others);

}  // namespace shardwire::notify
