// Answers what players ask in the game. It runs on the intake thread, and its answers go out after
// the commit that holds what they changed.
#pragma once

#include "base/problem.h"
#include "notify/book.h"
#include "watch/processor.h"

namespace shardwire::notify {

struct Ask {
  // Fills `problems` where it cannot be read. None of them quotes a value.
  static Ask Read(const Fields& fields, Problems& problems);

  std::int64_t id = 0;
  std::string acct;  // In lower case.
  Date created;
  bool is_greeting = false;
  std::vector<std::string> words;
  std::string command;  // As it is typed. Empty where players have none.
};

std::vector<std::string> Answer(const Ask& ask, const watch::State& state,
                                const watch::ShardState& shard, watch::Processor& processor,
                                Book& book, Instant now);

// For the operator. `who` is an account's name, or else a mailbox; no shard means every one.
std::vector<Account> Unsubscribe(Book& book, const std::string& shard, const std::string& who,
                                 Instant now);

}  // namespace shardwire::notify
