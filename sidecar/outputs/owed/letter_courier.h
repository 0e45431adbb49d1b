// Delivers what subscribers are owed by one channel: a warning, a code, and last messages.
//
// - What is owed follows from the book and the state alone, so no restart or retention loses it.
// - That a message has gone is synced before the next one begins.
// - Warnings go first, the most urgent first. The rest use at most half of the quota.
#pragma once

#include <memory>

#include "notify/letter.h"
#include "outputs/owed/courier.h"

namespace shardwire::owed {

class LetterCourier final : public Courier {
 public:
  struct Sources {
    notify::Channel channel;
    notify::Book& book;
    const watch::State& state;
    std::int64_t per_hour = 0;  // 0: there is no quota.
  };

  LetterCourier(const Sources& sources, std::unique_ptr<Way<notify::Letter>> way,
                outputs::Feed& feed, Clock& clock, std::uint64_t seed);
  ~LetterCourier() override { Save(); }

 private:
  enum class Kind { kWarning, kCode, kFarewell };
  struct Owed {
    notify::Account account;
    Kind kind = Kind::kWarning;
    std::optional<notify::Letter> letter;  // Absent where all its news is in doubt.
    std::int64_t rank = 0;
    Instant since;
    Instant stamp;  // Tells its subscription, code or farewell from a later one.
    Date news_at;
    std::vector<std::string> left_out;
  };

  absl::StatusOr<bool> ReadOn(ClockReading now) override;
  Millis HeldUntil() const override;
  absl::StatusOr<std::optional<Sending>> PickUp(const Ledger::Entry& entry,
                                                ClockReading now) override;
  std::optional<Receipt> Send(Instant now) override { return way_->Send(*going_.letter, now); }
  void AfterReceipt(const Sending& sent, const Receipt& receipt, Instant now) override;
  void Describe(outputs::Health& health) override;
  void Save() override;

  absl::Status Review(const notify::Account& account, ClockReading now);
  absl::StatusOr<std::optional<Owed>> FindOwed(const notify::Account& account, Kind kind,
                                               Instant now);
  absl::StatusOr<std::optional<Owed>> FindWarning(const notify::Account& account);
  void PaceAfter(const Sending& sent, const Receipt& receipt);
  void NoteFate(const Receipt& receipt, Instant now, notify::Subscriber& subscriber) const;
  // On the uptime clock.
  Millis HasRoomAt(bool for_lesser, ClockReading now);

  const Sources sources_;
  const std::unique_ptr<Way<notify::Letter>> way_;
  std::set<notify::Account> unreviewed_;
  Position entered_ = 0;
  Owed going_;
  Millis began_at_{};
  notify::Book::Revision unsynced_ = 0;
  Millis next_check_{};
  Millis burst_began_at_{};
  Millis burst_ends_at_{};
  Millis has_room_at_{};
  int refused_in_a_row_ = 0;
  Millis paced_until_{};
  simdjson::dom::parser parser_;
};

}  // namespace shardwire::owed
