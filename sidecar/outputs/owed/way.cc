#include "outputs/owed/way.h"

#include <openssl/sha.h>

#include <array>

namespace shardwire::owed {

std::string HashOfAddress(std::string_view address) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(address.data()), address.size(), digest.data());
  return {digest.begin(), digest.begin() + 8};
}

}  // namespace shardwire::owed
