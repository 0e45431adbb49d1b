// All that is kept of one account that has asked to be warned outside the game.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/compact.h"
#include "notify/destination.h"

namespace shardwire::notify {

inline constexpr std::chrono::minutes kCodeIsGoodFor(30);
inline constexpr int kTriesPerCode = 5;
inline constexpr int kCodesPerDay = 3;

struct Subscription {
  Destination to;
  Instant since;
  Date news_at;                       // Of the last notice that was sent.
  std::vector<std::string> left_out;  // Alerts with news up to then, which were in doubt.
  Date told_at;
  std::string told_what;  // That message's subject.

  static void Members(auto& self, auto& archive) {
    archive(1, self.to)(2, self.since)(3, self.news_at)(4, self.left_out)(5, self.told_at);
    archive(6, self.told_what);
  }
};

struct Code {
  Destination to;
  std::string digits;
  Instant expires_at;
  int wrong_tries = 0;
  bool sent = false;
  std::string failure;  // Why it can never be sent.

  static void Members(auto& self, auto& archive) {
    archive(1, self.to)(2, self.digits)(3, self.expires_at)(4, self.wrong_tries)(5, self.sent);
    archive(6, self.failure);
  }
};

// The last message to an address.
struct Farewell {
  Destination to;
  Instant at;
  bool was_replaced = false;

  Instant expires_at() const { return at + std::chrono::days(3); }
  static void Members(auto& self, auto& archive) {
    archive(1, self.to)(2, self.at)(3, self.was_replaced);
  }
};

// A code of the last day.
struct Request {
  Instant at;
  std::uint64_t fingerprint = 0;
  bool of_earlier_owner = false;

  static void Members(auto& self, auto& archive) {
    archive(1, self.at)(2, self.fingerprint)(3, self.of_earlier_owner);
  }
};

// What greetings say of a change. Not only the next one does, since a thief could take that.
struct Remark {
  std::string text;
  Date first_shown_at;

  static void Members(auto& self, auto& archive) { archive(1, self.text)(2, self.first_shown_at); }
};

struct Subscriber {
  // Whether the account that was made at `other` is this one, as far as can be told.
  bool IsOf(Date other) const {
    return !other || (created ? created == other : other <= changed_at);
  }
  bool is_refused() const { return !refusal.empty() && (subscription || code); }
  // A code that reached nobody stays only to say why, and soon stops counting against the day's.
  void FailCode(std::string why, Instant now) {
    code =
        Code{.to = code->to, .expires_at = now + std::chrono::hours(2), .failure = std::move(why)};
    refusal.clear();
    if (!requests.empty())
      requests.back().at = now - std::chrono::days(1) + std::chrono::minutes(5);
  }
  // Of its owner, who is gone. The codes still count for their addresses.
  void Forget() {
    for (Request& request : requests) request.of_earlier_owner = true;
    *this = {.changed_at = changed_at, .ever_subscribed = ever_subscribed, .requests = requests};
  }

  Instant changed_at;  // It only rises, so a restore can tell which copy is the later.
  // Then the record stays, and shows a restore that the subscription has ended.
  bool ever_subscribed = false;
  Date created;
  std::string command;  // As it is typed in the game.
  std::optional<Subscription> subscription;
  std::optional<Code> code;
  std::vector<Farewell> farewells;
  std::vector<Request> requests;
  std::optional<Remark> remark;
  std::string refusal;  // Why its latest message has not gone, if it has not.

  static void Members(auto& self, auto& archive) {
    archive(1, self.changed_at)(2, self.ever_subscribed)(3, self.created)(4, self.command);
    archive(5, self.subscription)(6, self.code)(7, self.farewells)(8, self.requests);
    archive(9, self.remark)(10, self.refusal);
  }
};

}  // namespace shardwire::notify
