// An ordered map whose entries may each have a timer, and that can be checkpointed in small steps
// while it goes on changing. Each key is stored once, and an entry never moves.
//
// A checkpoint holds the table as it was at BeginSave. A walk saves the entries in order; an entry
// that is about to change before the walk has reached it is saved first.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_set.h"
#include "base/tagged.h"

namespace shardwire::watch {

// A timer at this is due at once.
inline constexpr Instant kAtOnce = kFirstInstant;

template <typename Key, typename Value>
class Table {
 public:
  Table() = default;
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  std::size_t size() const { return by_key_.size(); }
  std::size_t timers() const { return timers_.size(); }

  const Value* Find(const Key& key) const {
    const Entry* entry = EntryOf(key);
    return entry == nullptr ? nullptr : &entry->value;
  }

  // For a key that will be asked for shortly. Most of a look-up is a wait for the memory.
  void Prefetch(const Key& key) const { by_key_.prefetch(key); }

  // Makes the entry where there is none.
  Value& Edit(const Key& key) {
    edited_ = EntryOf(key);
    if (edited_ == nullptr) {
      if (free_.empty()) free_.push_back(&slots_.emplace_back());
      edited_ = free_.back();
      free_.pop_back();
      edited_->key = key;
      edited_->saved_in = save_number_;
      by_key_.insert(edited_);
      in_order_.insert(in_order_.end(), edited_);
    }
    SaveOnce(*edited_);
    return edited_->value;
  }

  void Erase(const Key& key) {
    Entry* const entry = EntryOf(key);
    if (entry == nullptr) return;
    SaveOnce(*entry);
    SetWake(key, {});
    by_key_.erase(entry);
    in_order_.erase(entry);
    *entry = {};
    free_.push_back(entry);
    edited_ = nullptr;
  }

  // Visits the entries from `first` on, until `visit` returns false.
  template <typename Visit>
  void ForEachFrom(const Key& first, Visit visit) const {
    for (auto at = in_order_.lower_bound(first); at != in_order_.end(); ++at) {
      if (!visit(std::as_const((*at)->key), std::as_const((*at)->value))) return;
    }
  }
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Entry* entry : in_order_) visit(entry->key, entry->value);
  }

  // A list, so that the caller may change the table while it goes through them.
  template <typename Chosen>
  std::vector<Key> KeysWhere(Chosen chosen, std::size_t most = SIZE_MAX) const {
    std::vector<Key> keys;
    for (auto at = in_order_.begin(); at != in_order_.end() && keys.size() < most; ++at) {
      if (chosen(std::as_const((*at)->key), std::as_const((*at)->value)))
        keys.push_back((*at)->key);
    }
    return keys;
  }
  std::vector<Key> Keys(std::size_t most = SIZE_MAX) const {
    return KeysWhere([](const Key&, const Value&) { return true; }, most);
  }

  template <typename Chosen>
  void EraseWhere(Chosen chosen) {
    for (const Key& key : KeysWhere(chosen)) Erase(key);
  }

  Date WakeOf(const Key& key) const { return WakeOf(*EntryOf(key)); }

  void SetWake(const Key& key, Date wake) {
    Entry& entry = *EntryOf(key);
    if (WakeOf(entry) == wake) return;
    SaveOnce(entry);
    if (entry.wake != kNoWake) timers_.erase({entry.wake, &entry});
    entry.wake = wake ? ToUnixMillis(*wake) : kNoWake;
    if (wake) timers_.insert({entry.wake, &entry});
  }

  void PullBackTimers(Instant latest) {
    while (!timers_.empty() && timers_.rbegin()->at > ToUnixMillis(latest))
      SetWake(timers_.rbegin()->entry->key, latest);
  }

  // Whether a timer is at or before `now`, or there are more timers than `capacity`.
  bool IsDue(Instant now, std::size_t capacity = SIZE_MAX) const {
    return !timers_.empty() && (timers_.begin()->at <= ToUnixMillis(now) || timers() > capacity);
  }
  // If so, the entry with the earliest timer.
  std::optional<Key> NextDue(Instant now, std::size_t capacity = SIZE_MAX) const {
    if (!IsDue(now, capacity)) return std::nullopt;
    return timers_.begin()->entry->key;
  }

  // In order of key, so that it does not matter when each timer was worked out.
  std::vector<Key> KeysDue(Instant now) const {
    std::vector<Key> keys;
    for (auto timer = timers_.begin(); timer != timers_.end() && timer->at <= ToUnixMillis(now);
         ++timer)
      keys.push_back(timer->entry->key);
    std::sort(keys.begin(), keys.end());
    return keys;
  }

  // Each saved entry is appended to `out` under `tag`. `out` outlives the save.
  void BeginSave(std::string& out, tagged::Tag tag, std::string owner) {
    ++save_number_;
    save_ = Save{&out, tag, std::move(owner)};
  }

  // Walks on until `out` holds `bytes`. Returns whether the whole table is saved.
  bool SaveUntil(std::size_t bytes) {
    if (!save_) return true;
    for (auto at = save_->next ? in_order_.lower_bound(*save_->next) : in_order_.begin();
         at != in_order_.end(); ++at) {
      if (save_->out->size() >= bytes) {
        save_->next = (*at)->key;
        return false;
      }
      SaveOnce(**at);
    }
    save_.reset();
    return true;
  }

  // The caller has read the owner's name.
  void LoadEntry(tagged::Reader& in) {
    Key key{};
    Date wake;
    in(2, key)(3, wake);
    in(4, Edit(key));
    SetWake(key, wake);
  }

 private:
  static constexpr std::int64_t kNoWake = -(std::int64_t{1} << 55);

  struct Entry {
    Key key{};
    std::int64_t wake : 56 = kNoWake;
    std::uint64_t saved_in : 8 = 0;
    Value value{};
  };
  struct Timer {
    std::int64_t at;
    Entry* entry;

    bool operator<(const Timer& other) const {
      return at != other.at ? at < other.at : entry->key < other.entry->key;
    }
  };
  // These let the indexes hold entries, and be searched by keys.
  static const Key& KeyOf(const Key& key) { return key; }
  static const Key& KeyOf(const Entry* entry) { return entry->key; }
  struct Hash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    std::size_t operator()(const auto& one) const { return absl::Hash<Key>()(KeyOf(one)); }
  };
  template <typename Compare>
  struct ByKey {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    bool operator()(const auto& a, const auto& b) const { return Compare()(KeyOf(a), KeyOf(b)); }
  };
  struct Save {
    std::string* out;
    tagged::Tag tag;
    std::string owner;
    std::optional<Key> next;
  };
  struct Saved {
    const std::string& owner;
    const Entry& entry;

    static void Members(auto& self, auto& archive) {
      archive(1, self.owner)(2, self.entry.key)(3, WakeOf(self.entry))(4, self.entry.value);
    }
  };

  static Date WakeOf(const Entry& entry) {
    return entry.wake == kNoWake ? Date() : FromUnixMillis(entry.wake);
  }

  Entry* EntryOf(const Key& key) const {
    if (edited_ != nullptr && edited_->key == key) return edited_;
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : *found;
  }

  void SaveOnce(Entry& entry) {
    if (!save_ || entry.saved_in == save_number_) return;
    entry.saved_in = save_number_;
    tagged::Writer (*save_->out)(save_->tag, Saved{save_->owner, entry});
  }

  std::deque<Entry> slots_;
  std::vector<Entry*> free_;
  absl::flat_hash_set<Entry*, Hash, ByKey<std::equal_to<>>> by_key_;
  absl::btree_set<Entry*, ByKey<std::less<>>> in_order_;
  absl::btree_set<Timer> timers_;
  Entry* edited_ = nullptr;  // A frame's rules ask again for the entry that it changed.
  std::uint8_t save_number_ = 0;
  std::optional<Save> save_;
};

}  // namespace shardwire::watch
