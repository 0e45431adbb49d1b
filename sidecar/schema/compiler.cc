#include "schema/compiler.h"

#include <algorithm>
#include <map>
#include <string>

#include "schema/keywords.h"
#include "schema/uri.h"

namespace shardwire::schema {
namespace {

constexpr std::size_t kMaxNodes = 20'000;
constexpr std::size_t kMaxPlaceBytes = 4096;
constexpr int kMaxChain = 64;

class Compiler {
 public:
  Compiler(Element document, std::deque<Node>& nodes) : document_(document), nodes_(nodes) {}

  absl::Status Run() {
    identified_[""] = "";
    SW_TRY(Compile(document_, "", "").status());
    // Linking may compile more, and so lengthen the list.
    for (std::size_t linked = 0; linked < references_.size();) SW_TRY(Link(references_[linked++]));
    for (const Node& node : nodes_) SW_TRY(ChainFrom(node, 0).status());
    for (Node& node : nodes_) {
      while (node.ref != nullptr && node.ref->ref != nullptr) node.ref = node.ref->ref;
    }
    return absl::OkStatus();
  }

 private:
  struct Reference {
    Node* node;
    std::string place;
    std::string_view written;
    Uri target;
  };
  struct Visit {
    std::string place;
    bool open = false;
    int chain = 0;  // 0 until it is measured.
  };

  absl::StatusOr<const Node*> Compile(Element schema, const std::string& place, std::string base) {
    if (nodes_.size() == kMaxNodes) return Invalid("it has over ", kMaxNodes, " subschemas");
    if (place.size() + base.size() > kMaxPlaceBytes) {
      return Refuse(ValidUtf8(place, 80), "its pointer and $id are over ", kMaxPlaceBytes,
                    " bytes");
    }
    Node& node = nodes_.emplace_back();
    if (!by_place_.emplace(place, &node).second) return Refuse(place, "the key is given twice");
    visits_[&node].place = place;
    if (schema.is_bool()) {
      node.types = schema.get_bool().value_unsafe() ? kAnyType : 0;
      return &node;
    }
    if (!schema.is_object()) {
      return Refuse(place, Quote(schema), " is not a schema, which is an object or a boolean");
    }

    std::string_view ref;
    std::string_view id;
    const bool is_reference = schema["$ref"].get(ref) == simdjson::SUCCESS;
    if (!is_reference && schema["$id"].get(id) == simdjson::SUCCESS) {
      SW_ASSIGN(base, Identify(ResolveUri(base, id), base, place));
    }
    const auto child = [this, &base](Element value, const std::string& at) {
      return CompileOnce(value, at, base);
    };
    SW_TRY(ReadKeywords(AsObject(schema), place, child, node));
    if (is_reference) {
      node = Node();  // Draft-07 ignores what stands beside a $ref.
      references_.push_back({&node, place + "/$ref", ref, ResolveUri(base, ref)});
    }
    return &node;
  }

  // While linking, a part of the document may be reached a second time from further out.
  absl::StatusOr<const Node*> CompileOnce(Element schema, const std::string& place,
                                          const std::string& base) {
    const auto known = by_place_.find(place);
    if (linking_ && known != by_place_.end()) return known->second;
    return Compile(schema, place, base);
  }

  // Returns the base for what lies within.
  absl::StatusOr<std::string> Identify(const Uri& id, const std::string& base,
                                       const std::string& place) {
    const auto claim = [&](const std::string& name) {
      return identified_.emplace(name, place).first->second == place;
    };
    if ((id.resource != base && !claim(id.resource)) ||
        (!id.fragment.empty() && !claim(Cat(id.resource, "#", id.fragment)))) {
      return Refuse(place + "/$id", "another subschema has the same $id");
    }
    return id.resource;
  }

  absl::Status Link(const Reference& reference) {
    linking_ = true;
    const Uri& target = reference.target;
    const auto refuse = [&reference](std::string_view why) {
      return Refuse(reference.place, Quote(reference.written), why);
    };
    if (!identified_.contains(target.resource)) {
      return refuse(" is in another document; copy what it names into definitions");
    }
    const bool is_pointer = target.fragment.empty() || target.fragment.starts_with('/');
    const auto start =
        identified_.find(is_pointer ? target.resource : Cat(target.resource, "#", target.fragment));
    if (start == identified_.end()) return refuse(" names no $id in this schema");
    const std::string place = is_pointer ? start->second + target.fragment : start->second;
    if (const auto known = by_place_.find(place); known != by_place_.end()) {
      reference.node->ref = known->second;
      return absl::OkStatus();
    }
    Element schema;
    if (document_.at_pointer(place).get(schema) != simdjson::SUCCESS) {
      return refuse(" points at nothing in this schema");
    }
    SW_ASSIGN(reference.node->ref, Compile(schema, place, target.resource));
    return absl::OkStatus();
  }

  // The longest run of subschemas that apply to one value, starting with `node`.
  absl::StatusOr<int> ChainFrom(const Node& node, int depth) {
    Visit& visit = visits_[&node];
    if (visit.open) {
      return Refuse(visit.place,
                    "a $ref leads back here without going into the value, so it would never end");
    }
    if (visit.chain == 0 && depth <= kMaxChain) {
      visit.open = true;
      int longest = 0;
      for (const Node* next : AppliedInPlace(node)) {
        SW_ASSIGN(const int chain, ChainFrom(*next, depth + 1));
        longest = std::max(longest, chain);
      }
      visit.open = false;
      visit.chain = longest + 1;
    }
    if (depth + visit.chain > kMaxChain) {
      return Refuse(visit.place, "over ", kMaxChain, " nested subschemas apply to one value");
    }
    return visit.chain;
  }

  Element document_;
  std::deque<Node>& nodes_;
  std::map<std::string, const Node*> by_place_;
  std::map<std::string, std::string> identified_;  // From a URI to its place.
  std::map<const Node*, Visit> visits_;
  std::deque<Reference> references_;
  bool linking_ = false;
};

}  // namespace

absl::Status CompileDocument(Element document, std::deque<Node>& nodes) {
  return Compiler(document, nodes).Run();
}

}  // namespace shardwire::schema
