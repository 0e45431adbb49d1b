#include "simulate/actor.h"

#include "absl/strings/str_format.h"
#include "base/text.h"

namespace shardwire::simulate {
namespace {

struct Town {
  std::string_view name;
  std::int64_t x;
  std::int64_t y;
  std::string_view map;  // Empty: both Trammel and Felucca.
};

constexpr std::array kTowns{Town{"Britain", 1500, 1620},
                            Town{"Minoc", 2480, 440},
                            Town{"Trinsic", 1870, 2780},
                            Town{"Vesper", 2890, 680},
                            Town{"Yew", 630, 860},
                            Town{"Moonglow", 4440, 1140},
                            Town{"Skara Brae", 600, 2150},
                            Town{"Luna", 990, 520, "Malas"},
                            Town{"Umbra", 2050, 1350, "Malas"},
                            Town{"Zento", 735, 1255, "Tokuno"}};

void WriteIdentity(const Property& property, JsonWriter& json) {
  json.Field("serial", absl::StrFormat("0x%08X", property.serial));
  json.Field("ownerAcct", LowerCase(property.owner)).Field("acctCreated", kAccountsCreated);
}

}  // namespace

Property Property::Draw(std::uint32_t serial, Dice& dice) {
  const Town town = dice.Pick(kTowns);
  const std::string_view facet = dice.OneIn(3) ? "Felucca" : "Trammel";
  return {.serial = serial,
          .owner = dice.Pick(kCharacters),
          .map = town.map.empty() ? facet : town.map,
          .region = town.name,
          .x = town.x + dice.Between(-150, 150),
          .y = town.y + dice.Between(-150, 150)};
}

void Property::Write(JsonWriter& json) const {
  WriteIdentity(*this, json);
  json.Field("ownerName", owner).Field("map", map).Field("region", region);
  json.Field("x", x).Field("y", y).Field("z", 0);
}

std::string Property::Removal(std::string_view kind, Instant at, std::string_view cause,
                              std::string_view goods, std::optional<Instant> reclaim_by) const {
  return MakeFrame(kind, at, [&](JsonWriter& json) {
    WriteIdentity(*this, json);
    json.Field("cause", cause).FieldUnlessEmpty("goods", goods).Field("reclaimBy", reclaim_by);
  });
}

}  // namespace shardwire::simulate
