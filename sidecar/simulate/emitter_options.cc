#include "simulate/emitter_options.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "json/edit.h"

namespace shardwire::simulate {

bool EmitterOptions::Apply(const Fields& wanted) {
  bool needs_sweep = false;
  for (auto& [name, value] : values_) {
    const auto given = wanted.Find(name);
    if (!given || std::exchange(value, simdjson::minify(*given)) == simdjson::minify(*given))
      continue;
    needs_sweep = needs_sweep || (given->is_bool() && !name.starts_with("logins."));
  }
  return needs_sweep;
}

void EmitterOptions::Write(JsonWriter& json) const {
  json.BeginObject("options");
  for (const auto& [name, value] : values_) json.OwnKey(name).Raw(value);
  json.EndObject();
}

void EmitterOptions::Filter(Frames& frames) const {
  if (std::none_of(values_.begin(), values_.end(),
                   [](const auto& value) { return value.second == "false"; }))
    return;
  simdjson::dom::parser parser;
  std::erase_if(frames, [&](const std::string& text) {
    const Fields frame(parser.parse(text).value_unsafe());
    const std::string_view about = frame.String("of").value_or(frame.Text("kind"));
    return (about.starts_with("house") && !IsOn("houses.enabled")) ||
           (about.starts_with("vendor") && !IsOn("vendors.enabled")) ||
           (about.starts_with("boat") && !IsOn("boats.enabled")) ||
           (about.starts_with("account.login") && !IsOn("logins.enabled"));
  });
  std::vector<std::string> left_out;
  if (!IsOn("logins.address")) left_out.emplace_back("/ip");
  if (!IsOn("vendors.items")) left_out.emplace_back("/items");
  if (!IsOn("vendors.details")) {
    for (const char* field : {"title", "itemId", "hue", "description", "properties", "contents"})
      left_out.push_back(Cat("/items/*/", field));
  }
  for (std::string& text : frames) text = WithoutFields(text, left_out);
}

}  // namespace shardwire::simulate
