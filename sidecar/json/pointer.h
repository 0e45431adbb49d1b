// A JSON pointer to a member of nested objects, split into its steps once.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "json/fields.h"

namespace shardwire {

struct Pointer {
  static absl::StatusOr<Pointer> Parse(std::string_view text);

  bool empty() const { return steps.empty(); }
  // The object that has the member.
  Fields HolderIn(Fields root) const {
    for (std::size_t i = 0; i + 1 < steps.size(); ++i) root = root.Object(steps[i]);
    return root;
  }
  // An empty pointer finds nothing.
  std::string_view TextIn(const Fields& root) const {
    return empty() ? "" : HolderIn(root).Text(steps.back());
  }
  // Of its first `count` steps.
  std::string Text(std::size_t count = SIZE_MAX) const;

  std::vector<std::string> steps;

  static void Members(auto& self, auto& archive) { archive(1, self.steps); }
};

}  // namespace shardwire
