#include "json/writer.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_replace.h"
#include "base/text.h"

namespace shardwire {
namespace {

bool NeedsEscape(std::string_view text) {
  static constexpr auto kEscaped = [] {
    std::array<std::uint8_t, 256> escaped{};
    std::fill_n(escaped.begin(), ' ', 1);
    escaped['"'] = escaped['\\'] = 1;
    return escaped;
  }();
  std::uint8_t needs = 0;
#pragma GCC unroll 4
  for (const unsigned char c : text) needs |= kEscaped[c];
  return needs != 0;
}

}  // namespace

std::string JsonString(std::string_view text) {
  std::string json;
  JsonWriter(json).Value(text);
  return json;
}

std::string PointerStep(std::string_view key) {
  return Cat("/", absl::StrReplaceAll(Absl(key), {{"~", "~0"}, {"/", "~1"}}));
}

// One append for a short piece, since each costs more than the bytes that it copies.
[[gnu::always_inline]] inline void JsonWriter::Put(std::string_view before, std::string_view text,
                                                   std::string_view after) {
  std::array<char, 64> piece;
  if (text.size() > piece.size() - 4) {
    Separate();
    out_.append(before).append(text).append(after);
    return;
  }
  piece[0] = ',';
  char* end = piece.data() + (std::exchange(after_value_, true) ? 1 : 0);
  end =
      std::copy(after.begin(), after.end(),
                std::copy(text.begin(), text.end(), std::copy(before.begin(), before.end(), end)));
  out_.append(piece.data(), end - piece.data());
}

JsonWriter& JsonWriter::ContinueObject(std::string_view object) {
  return Raw(object.substr(0, object.rfind('}')));
}

JsonWriter& JsonWriter::Key(std::string_view key) {
  Value(key);
  out_.push_back(':');
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::OwnKey(std::string_view key) {
  Put("\"", key, "\":");
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Raw(std::string_view json) {
  Put("", json, "");
  return *this;
}

JsonWriter& JsonWriter::Value(std::string_view text) {
  if (NeedsEscape(text)) {
    Separate();
    thread_local rapidjson::StringBuffer buffer;
    buffer.Clear();
    rapidjson::Writer<rapidjson::StringBuffer>(buffer).String(text.data(), text.size());
    out_.append(buffer.GetString(), buffer.GetSize());
    return *this;
  }
  Put("\"", text, "\"");
  return *this;
}

JsonWriter& JsonWriter::Value(Instant at) {
  Open('"');
  AppendInstant(out_, at);
  return Close('"');
}

JsonWriter& JsonWriter::Open(char bracket) {
  Separate();
  out_.push_back(bracket);
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Close(char bracket) {
  out_.push_back(bracket);
  after_value_ = true;
  return *this;
}

JsonWriter& JsonWriter::Integer(std::int64_t number) {
  return Raw(Std(absl::AlphaNum(number).Piece()));
}

JsonWriter& JsonWriter::Real(double number) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer>(buffer).Double(number);
  return Raw({buffer.GetString(), buffer.GetSize()});
}

void JsonWriter::Separate() {
  if (after_value_) out_.push_back(',');
  after_value_ = true;
}

}  // namespace shardwire
