#include "base/compact.h"

#include <array>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "base/shared.h"
#include "base/status.h"

namespace shardwire {
namespace {

// A slot is written before its symbol exists, and never again, so reading takes no lock.
std::array<std::string_view, UINT16_MAX + 1> symbol_texts;

struct SymbolIndex {
  std::deque<std::string> texts;
  absl::flat_hash_map<std::string_view, std::uint16_t> ids{{"", 0}};
};

}  // namespace

Symbol::Symbol(std::string_view text) {
  static auto& shared = *new Shared<SymbolIndex>;
  id_ = shared.With([text](SymbolIndex& index) {
    if (const auto known = index.ids.find(text); known != index.ids.end()) return known->second;
    const std::size_t id = index.ids.size();
    SW_ASSERT(id < symbol_texts.size());
    return index.ids[symbol_texts[id] = index.texts.emplace_back(text)] =
               static_cast<std::uint16_t>(id);
  });
}

std::string_view Symbol::view() const { return symbol_texts[id_]; }

}  // namespace shardwire
