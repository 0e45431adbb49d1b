#include "outputs/market/listing.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "outputs/market/words.h"

namespace shardwire::market {

bool IsListed(const Fields& listing) {
  // The game keeps what is out of the world on a map of that name.
  return listing.Bool("searchable").value_or(true) && listing.Text("map") != "Internal";
}

// In one pass, since a sweep brings very many.
Ware::Ware(simdjson::dom::element item) : fields(item) {
  if (!fields) return;
  for (const auto [key, value] : fields.members()) {
    if (value.is_string()) {
      const std::string_view text = value.get_string().value_unsafe();
      if (key == "serial") serial = text;
      if (key == "name") name = text;
      if (key == "title") title = text;
      if (key == "description") description = text;
    } else if (value.is_array()) {
      if (key == "properties") properties = value.get_array().value_unsafe();
      if (key == "contents") contents = value.get_array().value_unsafe();
    } else if (key == "price" || key == "amount") {
      const auto number =
          value.is_int64() ? std::optional(value.get_int64().value_unsafe()) : fields.Integer(key);
      if (key == "amount") amount = number.value_or(1);
      if (key == "price" && number >= 0) price = number;
    }
  }
}

void Ware::ForEachProperty(absl::FunctionRef<void(std::string_view)> visit) const {
  if (!properties) return;
  for (const simdjson::dom::element line : *properties) {
    if (line.is_string()) visit(line.get_string().value_unsafe());
  }
}

void Ware::ForEachHeld(absl::FunctionRef<void(const Fields&)> visit) const {
  if (!contents) return;
  for (const simdjson::dom::element held : *contents) visit(Fields(held));
}

std::uint32_t Ware::Pieces() const {
  std::optional<std::string> good;
  bool is_mixed = false;
  double held = 0;
  ForEachHeld([&](const Fields& stack) {
    const std::int64_t count = std::max<std::int64_t>(stack.Integer("amount").value_or(1), 1);
    // A stack's title begins with its amount.
    std::vector<std::string> words = FoldedWords(stack.Text("title"));
    if (!words.empty() && words.front() == Cat(count)) words.erase(words.begin());
    const std::string own = absl::StrJoin(words, " ");
    is_mixed = is_mixed || own.empty() ||
               (good && *good != own && std::ranges::count(OtherNumbersOf(own), *good) == 0);
    good = own;
    held += static_cast<double>(count);
  });
  const double pieces = static_cast<double>(amount) * (good && !is_mixed ? held : 1);
  return static_cast<std::uint32_t>(std::clamp<double>(pieces, 1, UINT32_MAX));
}

void Ware::WriteMembers(JsonWriter& json) const {
  json.Field("title", title.empty() ? name : title).Field("amount", amount).Field("price", price);
  json.Field("itemId", fields.Integer("itemId")).Field("hue", fields.Integer("hue"));
  json.FieldUnlessEmpty("serial", serial).FieldUnlessEmpty("description", description);
  if (properties && properties->size() > 0) {
    json.BeginArray("properties");
    ForEachProperty([&json](std::string_view line) { json.Value(line); });
    json.EndArray();
  }
  if (contents && contents->size() > 0) {
    json.BeginArray("contents");
    ForEachHeld([&json](const Fields& held) {
      json.BeginObject()
          .Field("title", held.String("title"))
          .Field("amount", held.Integer("amount"))
          .EndObject();
    });
    json.EndArray();
  }
}

void WritePublicVendor(const Fields& listing, std::string_view serial, JsonWriter& json) {
  json.BeginObject("vendor").Field("serial", serial);
  for (const std::string_view name : {"name", "shopName", "map", "region"})
    json.Field(name, listing.String(name));
  json.Field("x", listing.Integer("x")).Field("y", listing.Integer("y")).EndObject();
}

}  // namespace shardwire::market
