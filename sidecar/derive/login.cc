// A login's verdict. ServUO starts every attempt as accepted and every reason as Invalid, so
// neither means anything until the result.
#include "derive/derivation.h"

namespace shardwire::derive {

void DeriveLoginAttempt(const Fields& frame, Derivation& out) {
  if (frame.Has("accepted")) {
    out.Remove("attempt-verdict", "/accepted", "was removed: only a result has a verdict");
  }
}

void DeriveLoginResult(const Fields& frame, Derivation& out) {
  const auto accepted = frame.Bool("accepted");
  if (!accepted) return;
  out.derived.verdict = *accepted ? "accepted" : "rejected";
  if (*accepted && frame.Has("reason")) {
    out.Remove("reason-on-accept", "/reason", "was removed: an accepted login has no reason");
  }
}

}  // namespace shardwire::derive
