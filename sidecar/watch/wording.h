// What an alert or an item of a notice says.
#pragma once

#include <initializer_list>
#include <string>

#include "catalog/phrase.h"
#include "catalog/things.h"
#include "json/writer.h"

namespace shardwire::watch {

// An alert has no more of each text.
inline constexpr std::size_t kMaxShownBytes = 128;

// The fields of a listing that alerts carry. Players' text is cut short.
void WriteShown(const std::vector<catalog::Named>& show, const Fields& listing, JsonWriter& json);
// `listing` says whether the key is a number.
void WriteKey(const catalog::Thing& thing, const Word& key, const Fields& listing,
              JsonWriter& json);
// What a removal adds to each clear, as a JSON object.
std::string RemovalOf(const Fields& removal);

// Those of an alert's event that describe the alert, less `left_out`.
void WriteMembers(const Fields& alert, JsonWriter& json,
                  std::initializer_list<std::string_view> left_out = {});
// `cause` is that of a clear.
std::string TextOf(const catalog::Things& things, std::string_view shard, const Fields& alert,
                   std::string_view cause = {}, catalog::Screen screen = catalog::Unscreened);

}  // namespace shardwire::watch
