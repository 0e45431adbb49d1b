#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/address.h"
#include "base/instant.h"

namespace shardwire::simulate {

// A TCP connection that carries lines, and never blocks for longer than it is told.
class LineSocket {
 public:
  static absl::StatusOr<std::unique_ptr<LineSocket>> Connect(const Address& address);
  explicit LineSocket(int descriptor) : descriptor_(descriptor) {}
  LineSocket(const LineSocket&) = delete;
  LineSocket& operator=(const LineSocket&) = delete;
  ~LineSocket();

  void Queue(std::string_view line) { output_.append(line).push_back('\n'); }
  // Sends what it can and returns the lines that have come, waiting up to `wait` for either.
  absl::StatusOr<std::vector<std::string>> Exchange(Millis wait);

 private:
  absl::StatusOr<std::vector<std::string>> Receive();

  int descriptor_;
  std::string input_;
  std::string output_;
};

}  // namespace shardwire::simulate
