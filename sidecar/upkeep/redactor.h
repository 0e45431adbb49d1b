// Takes one account out of stored events.

#pragma once

#include <simdjson.h>

#include <map>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "event/batch.h"

namespace shardwire::upkeep {

class Redactor {
 public:
  // `acct` is in lower case. An empty `shard` stands for all.
  Redactor(std::string acct, std::string shard, const catalog::Catalog& catalog,
           catalog::Things things);

  // Absent where the record may stay as it is. Empty where all of it must go.
  std::optional<std::string> Redacted(const Record& record);
  // Appends the record as it may stay: whole, less some fields, or as a tombstone or an empty note.
  void Edit(const Record& record, Batch& out);
  // Tombstones for the erased events that have no key, and of which the state knows nothing.
  Batch TakeKeyless() { return std::exchange(keyless_, {}); }
  std::int64_t changed() const { return changed_; }

 private:
  // Where a kind says which fields hold accounts, the others that its schema describes are
  // players' own words, and stay. Any other field goes if its whole value is the name.
  struct Layout {
    std::vector<std::string> accounts;
    std::optional<schema::Schema> schema;
    std::map<std::string, bool> searched;  // By pointer, as far as it has been asked.
  };

  Layout& LayoutOf(std::string_view type, const Fields& event);
  static bool IsSearched(Layout& layout, const std::string& pointer);
  // Where an alert of that rule has the field from its thing: whether it is searched there.
  std::optional<bool> IsSearchedInThing(std::string_view rule, std::string_view name) const;
  // Notes the fields that name the account. Both pointers lead into `data`; `pointer` has * for
  // an array's item, and `place` has its index.
  void Find(simdjson::dom::element value, const std::string& pointer, const std::string& place,
            Layout& layout, std::string_view type);
  bool IsTheirs(const Record& record) const;

  std::string acct_;
  std::string shard_;
  const catalog::Catalog& catalog_;
  catalog::Things things_;
  std::map<std::string, Layout, std::less<>> layouts_;  // By `dataschema`.
  simdjson::dom::parser parser_;
  std::vector<std::string> mentions_;
  Batch keyless_;
  std::int64_t changed_ = 0;
};

}  // namespace shardwire::upkeep
