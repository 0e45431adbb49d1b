// The log, on standard error. Every message is made one printable line, whoever typed it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/instant.h"
#include "base/text.h"

namespace shardwire::log {

enum class Level { kDebug, kInfo, kWarning, kError };

void SetLevel(Level level);
void Write(Level level, std::string_view message);

template <typename... Pieces>
void Info(const Pieces&... pieces) {
  Write(Level::kInfo, Cat(pieces...));
}
template <typename... Pieces>
void Warning(const Pieces&... pieces) {
  Write(Level::kWarning, Cat(pieces...));
}
template <typename... Pieces>
void Error(const Pieces&... pieces) {
  Write(Level::kError, Cat(pieces...));
}

// Lets a few messages of one source through each minute, and says how many it held back.
class Throttle {
 public:
  explicit Throttle(int per_minute = 5) : per_minute_(per_minute) {}

  template <typename... Pieces>
  void Write(Level level, const Pieces&... pieces) {
    if (Admit()) log::Write(level, Cat(pieces..., TakeHeldBack()));
  }
  template <typename... Pieces>
  void Warning(const Pieces&... pieces) {
    Write(Level::kWarning, pieces...);
  }

 private:
  bool Admit();
  std::string TakeHeldBack();

  int per_minute_;
  int admitted_ = 0;
  std::uint64_t held_back_ = 0;
  std::chrono::steady_clock::time_point window_end_;
};

}  // namespace shardwire::log
