#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "json/fields.h"
#include "json/parser.h"
#include "link/framer.h"

namespace shardwire::intake {

// As much as could be read of a line. It lives until the reader's next call.
struct Frame {
  std::string_view text;  // After any renames.
  Fields fields;
  std::string_view kind;
  const catalog::Kind* known = nullptr;
  std::optional<std::int64_t> seq;
  std::optional<Instant> time;
  bool implausible_time = false;     // It has a `t`, which counts as absent.
  std::optional<Problem> odd_shape;  // How it breaks the schema of a lenient kind.
  bool is_hello = false;  // One that opens a reliable link; not another emitter's greeting.
};

// Parses a line, puts another emitter's spelling right, and validates it.
class FrameReader {
 public:
  FrameReader(const catalog::Catalog& catalog, schema::UnknownFields unknown_fields)
      : catalog_(catalog), unknown_fields_(unknown_fields) {}

  // `protocol` is the link's; a hello names its own.
  Frame Read(const link::Line& line, int protocol, Problems& problems);

 private:
  bool Parse(const link::Line& line, Frame& frame, Problems& problems);
  bool FollowsPlan(Frame& frame, int protocol);
  void Examine(Frame& frame, int protocol, Problems& problems);
  // None where they would change nothing in the frame.
  std::span<const FieldRename> RenamesFor(std::string_view kind) const;
  void Rename(Frame& frame, Problems& problems);
  void Validate(Frame& frame, Problems& problems) const;
  void ValidateKnown(Frame& frame, Problems& problems) const;
  void CheckSweep(const Frame& frame, Problems& problems) const;

  const catalog::Catalog& catalog_;
  schema::UnknownFields unknown_fields_;
  JsonParser parser_;
  simdjson::dom::element root_;
  std::string renamed_;
  std::vector<Found> found_;
};

inline bool IsOfSweep(std::string_view kind) {
  return kind == "sweep.begin" || kind == "sweep.end";
}

Problem TooLarge();

}  // namespace shardwire::intake
