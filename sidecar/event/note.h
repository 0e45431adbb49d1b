// Records that change the state, and that no output sees.

#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "base/text.h"
#include "json/writer.h"

namespace shardwire {

// No kind has a space, so no frame can pass for one of these.
inline constexpr std::string_view kLossNote = "events lost";
inline constexpr std::string_view kErasureDoneNote = "erasure done";
inline constexpr std::string_view kForgetNote = "shard forgotten";
// The things that are watched from here on, so that the fold needs no overlay.
inline constexpr std::string_view kThingsNote = "things watched";
// An outcome of a thing that had no alert. Its data is like that of a clear.
inline constexpr std::string_view kOutcomeNote = "unwarned outcome";
// These two have the code's hash.
inline constexpr std::string_view kLinkCodeUsedNote = "link code used";
inline constexpr std::string_view kLinkCodeReturnedNote = "link code returned";
// Who has an account's name, where an ask or a replaced journal tells it, and no frame.
inline constexpr std::string_view kOwnerCarriedNote = "owner carried";
// What else a restore or a repair has learnt from the journal that it replaced.
inline constexpr std::string_view kNewsFloorNote = "news floor";
inline constexpr std::string_view kNewsDoubtedNote = "news doubted";
// With the key of an output that has already had the next carried event.
inline constexpr std::string_view kHadCarriedNote = "had carried";

// It has the form of an event, so that the fold reads both alike.
inline std::string NoteText(std::string_view type, Instant time,
                            absl::FunctionRef<void(JsonWriter&)> write_fields) {
  std::string text;
  JsonWriter json(text);
  write_fields(json.BeginObject().Field("type", type).Field("time", time).BeginObject("data"));
  json.EndObject().EndObject();
  return text;
}

inline std::string NoteText(std::string_view type, Instant time, std::string_view message = {}) {
  return NoteText(type, time, [message](JsonWriter& json) {
    json.FieldUnlessEmpty("message", ValidUtf8(message, 1000));
  });
}

}  // namespace shardwire
