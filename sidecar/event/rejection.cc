#include "event/rejection.h"

#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/text.h"
#include "event/own_kinds.h"

namespace shardwire {

bool MentionsSecret(std::string_view line) {
  std::string plain;
  plain.reserve(line.size());
  for (std::size_t i = 0; i < line.size(); ++i) {
    unsigned char letter = line[i];
    if (letter == '\\' && i + 6 <= line.size() && line.substr(i, 4) == "\\u00") {
      const char* digits = &line[i + 4];
      if (std::from_chars(digits, digits + 2, letter, 16).ptr == digits + 2) i += 5;
    }
    if (letter != 0) plain.push_back(absl::ascii_tolower(letter));
  }
  return plain.find("password") != std::string::npos || plain.find("token") != std::string::npos ||
         plain.find(kLinkAsk) != std::string::npos;
}

void HideValuesOfSecretLine(std::string_view line, Problems& problems) {
  if (problems.empty() || !MentionsSecret(line)) return;
  for (Problem& problem : problems) problem.HideValue();
}

std::string WithoutIndexes(std::string_view pointer) {
  std::vector<absl::string_view> steps = absl::StrSplit(Absl(pointer), '/');
  for (absl::string_view& step : steps) {
    if (!step.empty() && step.find_first_not_of("0123456789") == absl::string_view::npos)
      step = "*";
  }
  return absl::StrJoin(steps, "/");
}

void AppendRejection(EventLog& log, const Rejection& rejection) {
  const Envelope envelope{.type = kFrameRejected.name,
                          .route = {.topic = kFrameRejected.topic, .shard = rejection.shard},
                          .time = rejection.time,
                          .protocol = kOwnProtocol};
  log.Append(envelope, [&rejection](JsonWriter& json) {
    json.BeginObject()
        .Field("kind", kFrameRejected.name)
        .Field("code", rejection.problem.code)
        .Field("pointer", ValidUtf8(rejection.problem.pointer, kKiB))
        .Field("message", ValidUtf8(rejection.problem.Message(), kKiB))
        .Field("seq", rejection.seq)
        .FieldUnlessEmpty("frameKind", rejection.frame_kind);
    if (rejection.serial) json.Field("serial", FormatSerial(*rejection.serial));
    if (!MentionsSecret(rejection.line)) {
      json.FieldUnlessEmpty("key", rejection.key);
      json.FieldUnlessEmpty("raw", ValidUtf8(rejection.line, kMaxRawBytes));
    }
    json.EndObject();
  });
}

}  // namespace shardwire
