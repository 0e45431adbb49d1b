// The items of a notice, as a player is to read them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "json/fields.h"
#include "watch/state.h"

namespace shardwire::notify {

// What the state vouches for now. A notice may be up to a minute behind it.
struct Vouched {
  struct Alert {
    Symbol level;
    Date due_at;
  };

  // Within the state's lock, or on the intake thread.
  static Vouched For(const watch::State& state, std::string_view name, const Word& acct);
  bool Has(const Fields& item) const;

  Position notice = 0;  // The latest, if there is one.
  Date news_at;
  bool is_outdated = false;
  std::map<std::string, Alert, std::less<>> alerts;  // Those that stand, and are in no doubt.
};

struct Warning {
  std::string id;
  std::string text;      // No text of a player in it can become a link.
  std::string headline;  // With no text of a player at all.
  Date due_at;
  Date reclaim_by;
  Date seen_at;  // Of what has happened.
  Date news_at;
  std::int64_t rank = 0;  // The lowest is the most urgent.
  bool is_sure = false;
};

enum class Reader { kInGame, kAway };
// In the notice's order.
std::vector<Warning> WarningsIn(const Fields& notice, const Vouched& vouched,
                                const catalog::Things& things, std::string_view shard,
                                Reader reader);

// A player's text, broken up wherever a program might see a web or mail address in it.
std::string WithoutLinks(std::string_view text);
// Rounded down: "80 minutes", "15 hours", "2 days and 5 hours".
std::string LengthInWords(Millis length);
// The sentence that follows a warning's text, with its space. `spell` may be null, for no dates.
std::string WhenOf(const Warning& warning, Instant now, std::string (*spell)(Instant));

}  // namespace shardwire::notify
