// However a stream is cut into reads, it gives the same lines.
#include <cstdint>
#include <string>
#include <vector>

#include "base/status.h"
#include "link/framer.h"

namespace {

std::vector<std::string> Lines(std::string_view bytes, std::size_t read_size) {
  std::vector<std::string> lines;
  const auto take = [&lines](const shardwire::link::Line& line) {
    SW_ASSERT(!line.text.empty() && line.text.find('\n') == std::string_view::npos);
    lines.push_back(shardwire::Cat(line.number, line.unterminated ? "!" : ":", line.text));
  };
  shardwire::link::Framer framer;
  for (std::size_t at = 0; at < bytes.size(); at += read_size)
    framer.Feed(bytes.substr(at, read_size), take);
  framer.Finish(take);
  SW_ASSERT(framer.held_bytes() == 0);
  return lines;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  SW_ASSERT(Lines(bytes, 1 + data[0] % 16) == Lines(bytes, size));
  return 0;
}
