#include "simulate/link_codes.h"

#include <openssl/sha.h>

#include <array>

#include "absl/strings/escaping.h"
#include "base/log.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/secret.h"

namespace shardwire::simulate {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kCodeLetters = "23456789ABCDEFGHJKMNPQRSTUVWXYZ";

// Not from the seed: a sidecar never takes the same code twice.
std::string DrawCode() {
  std::string code(12, ' ');
  for (char& letter : code) letter = kCodeLetters[RandomNumber() % kCodeLetters.size()];
  return code;
}

std::string Sha256Hex(std::string_view text) {
  std::array<char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString({digest.data(), digest.size()});
}

}  // namespace

void LinkCodes::SendIfDue(Instant shard_time, LinkClient& link) {
  const auto now = std::chrono::steady_clock::now();
  if (now < due_ || !unshown_.empty()) return;
  due_ = now + 1min;
  unshown_ = DrawCode();
  link.Send(MakeFrame("account.link.code", shard_time, [this](JsonWriter& json) {
    json.Field("acct", acct_)
        .Field("acctCreated", kAccountsCreated)
        .Field("codeSha256", Sha256Hex(unshown_));
    // By the real clock, so that the code is good while the world is still in the past.
    json.Field("expiresAt", Instant(Now() + 10min));
  }));
  seq_ = link.sent();
}

void LinkCodes::ShowIfAcked(const LinkClient& link) {
  if (unshown_.empty() || link.acked() < seq_) return;
  log::Info("link code for ", acct_, ": ", unshown_.substr(0, 4), "-", unshown_.substr(4, 4), "-",
            unshown_.substr(8), " (good once, for 10 minutes)");
  unshown_.clear();
}

}  // namespace shardwire::simulate
