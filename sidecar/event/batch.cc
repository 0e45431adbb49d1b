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
constexpr int kOriginShift = 1;
constexpr int kOriginMask = 7;
constexpr std::uint8_t kKept = 16;
constexpr std::uint8_t kAmended = 32;

std::string_view Take(std::string_view& rest, std::size_t size) {
  SW_ASSERT(size <= rest.size());
  const std::string_view taken = rest.substr(0, size);
  rest.remove_prefix(size);
  return taken;
}

Record TakeRecord(std::string_view& rest, Position position) {
  Header header{};
  std::memcpy(&header, Take(rest, sizeof header).data(), sizeof header);
  return {.position = position,
          .topic = Take(rest, header.topic_size),
          .key = Take(rest, header.key_size),
          .tombstone = (header.flags & kTombstone) != 0,
          .origin = (header.flags & kAmended) != 0
                        ? Origin::kAmended
                        : static_cast<Origin>(header.flags >> kOriginShift & kOriginMask),
          .event = Take(rest, header.event_size),
          .kept = (header.flags & kKept) != 0};
}

// `start` is where a text begins that JSON need not escape.
std::string_view TextAt(std::string_view event, std::size_t start) {
  event.remove_prefix(std::min(start, event.size()));
  return event.substr(0, event.find('"'));
}

}  // namespace

std::string_view IdOf(std::string_view event) { return TextAt(event, kBeforeId.size()); }

std::string_view Record::id() const { return IdOf(event); }

std::string_view Record::type() const {
  if (origin == Origin::kTombstone) return {};
  if (origin == Origin::kNote) return TextAt(event, std::string_view(R"({"type":")").size());
  return TextAt(event, kBeforeId.size() + id().size() + kBeforeShard.size() + shard().size() +
                           kBeforeType.size());
}

Record Batch::Append(const Route& route, absl::FunctionRef<void(std::string&)> write_event) {
  const std::size_t start = bytes.size();
  bytes.append(sizeof(Header), '\0').append(route.topic);
  const std::size_t key_start = bytes.size();
  bytes.append(route.shard);
  if (!route.subject.empty()) bytes.append(1, '/').append(route.subject);
  const std::size_t event_start = bytes.size();
  write_event(bytes);
  const int flags =
      (route.tombstone ? kTombstone : 0) | (route.kept ? kKept : 0) |
      (route.origin == Origin::kAmended ? kAmended
                                        : static_cast<int>(route.origin) << kOriginShift);
  const Header header{.flags = static_cast<std::uint8_t>(flags),
                      .topic_size = static_cast<std::uint8_t>(route.topic.size()),
                      .key_size = static_cast<std::uint16_t>(event_start - key_start),
                      .event_size = static_cast<std::uint32_t>(bytes.size() - event_start)};
  std::memcpy(&bytes[start], &header, sizeof header);
  ++count;
  if (route.origin == Origin::kCopy) copied_bytes += bytes.size() - start;
  std::string_view written = std::string_view(bytes).substr(start);
  return TakeRecord(written, last());
}

Record Batch::Append(const Route& route, std::string_view event) {
  return Append(route, [event](std::string& out) { out.append(event); });
}

bool Batch::ForEach(Position after, absl::FunctionRef<bool(const Record&)> visit) const {
  std::string_view rest = bytes;
  for (Position position = first; position <= last(); ++position) {
    const Record record = TakeRecord(rest, position);
    if (position > after && !visit(record)) return false;
  }
  return true;
}

}  // namespace shardwire
