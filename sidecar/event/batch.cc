#include "event/batch.h"

#include <bit>
#include <cstring>

#include "base/status.h"

namespace shardwire {
namespace {

static_assert(std::endian::native == std::endian::little, "the journal is little-endian");

struct Header {
  std::uint8_t flags;
  std::uint8_t topic_size;
  std::uint16_t key_size;
  std::uint32_t event_size;
};

constexpr std::uint8_t kTombstone = 1;

std::string_view Take(std::string_view& rest, std::size_t size) {
  SW_ASSERT(size <= rest.size());
  const std::string_view taken = rest.substr(0, size);
  rest.remove_prefix(size);
  return taken;
}

}  // namespace

void Batch::Append(const Route& route, absl::FunctionRef<void(std::string&)> write_event) {
  const std::size_t start = bytes.size();
  bytes.append(sizeof(Header), '\0').append(route.topic);
  const std::size_t key_start = bytes.size();
  bytes.append(route.shard);
  if (!route.subject.empty()) bytes.append(1, '/').append(route.subject);
  const std::size_t event_start = bytes.size();
  write_event(bytes);
  const Header header{.flags = route.tombstone ? kTombstone : std::uint8_t{0},
                      .topic_size = static_cast<std::uint8_t>(route.topic.size()),
                      .key_size = static_cast<std::uint16_t>(event_start - key_start),
                      .event_size = static_cast<std::uint32_t>(bytes.size() - event_start)};
  std::memcpy(&bytes[start], &header, sizeof header);
  ++count;
}

bool Batch::ForEach(Position after, absl::FunctionRef<bool(const Record&)> visit) const {
  std::string_view rest = bytes;
  for (Position position = first; position <= last(); ++position) {
    Header header{};
    std::memcpy(&header, Take(rest, sizeof header).data(), sizeof header);
    const Record record{.position = position,
                        .topic = Take(rest, header.topic_size),
                        .key = Take(rest, header.key_size),
                        .tombstone = (header.flags & kTombstone) != 0,
                        .event = Take(rest, header.event_size)};
    if (position > after && !visit(record)) return false;
  }
  return true;
}

}  // namespace shardwire
