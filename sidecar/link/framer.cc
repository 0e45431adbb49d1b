#include "link/framer.h"

#include "absl/strings/ascii.h"
#include "base/text.h"

namespace shardwire::link {

void EmitLine(Line line, LineSink sink) {
  const bool overlong = line.text.size() > kMaxLineBytes;
  line.text = overlong ? "" : Std(absl::StripAsciiWhitespace(Absl(WithoutBom(line.text))));
  line.too_large = overlong || line.text.size() > kMaxFrameBytes;
  if (line.too_large || !line.text.empty()) sink(line);
}

void Framer::Feed(std::string_view bytes, LineSink sink) {
  for (std::size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    if (partial_.empty() && !skipping_) {
      EmitLine({.text = bytes.substr(0, end), .number = number_, .slack = bytes.size() - end},
               sink);
    } else {
      Hold(bytes.substr(0, end), sink);
      EmitLine({partial_, number_}, sink);
      Release();
      skipping_ = false;
    }
    ++number_;
    bytes.remove_prefix(end + 1);
  }
  Hold(bytes, sink);
}

void Framer::Finish(LineSink sink) {
  EmitLine({.text = partial_, .number = number_, .unterminated = true}, sink);
  Release();
}

void Framer::Hold(std::string_view bytes, LineSink sink) {
  if (skipping_) return;
  partial_.append(bytes.substr(0, kMaxLineBytes + 1 - partial_.size()));
  if (partial_.size() <= kMaxLineBytes) return;
  EmitLine({partial_, number_}, sink);
  Release();
  skipping_ = true;
}

// Frees the memory too, so that an idle connection costs none.
void Framer::Release() { std::string().swap(partial_); }

}  // namespace shardwire::link
