#include "simulate/goods.h"

#include <array>
#include <span>

#include "base/text.h"

namespace shardwire::simulate {
namespace {

struct Ware {
  std::string_view name;
  std::string_view title;
  std::int64_t item_id;
  std::int64_t worth;  // Of one, in gold.
};

struct Material {
  std::string_view word;
  std::int64_t hue;
  std::int64_t worth;
};

// A line of a tooltip, with a number in it.
struct Bonus {
  std::string_view label;
  std::int64_t most;
  std::string_view unit;
};

// Sellers differ by up to half as much again, and round their prices.
Lot Offer(const Ware& ware, std::int64_t amount, Dice& dice) {
  const std::int64_t price = amount * ware.worth * dice.Between(85, 130) / 100;
  return {ware.name, Cat(ware.title), ware.item_id, amount, price - price % 10};
}

Lot MadeOf(const Material& material, const Ware& ware, Dice& dice) {
  Lot lot = Offer(ware, 1, dice);
  lot.title.insert(0, material.word);
  lot.hue = material.hue;
  lot.price *= material.worth;
  return lot;
}

void Enchant(Lot& lot, std::span<const Bonus> bonuses, Dice& dice) {
  const std::int64_t plain_price = lot.price;
  for (const Bonus& bonus : bonuses) {
    if (!dice.OneIn(3)) continue;
    const std::int64_t strength = dice.Between(1, bonus.most);
    lot.properties.push_back(Cat(bonus.label, " ", strength, bonus.unit));
    lot.price += plain_price / 10 * (20 * strength / bonus.most);
  }
}

// One stack, or now and then a bag with a stack of each.
Lot StackOrKit(std::span<const Ware> wares, std::int64_t step, std::string_view kit, Dice& dice) {
  const std::int64_t amount = step * dice.Between(1, 5);
  if (!dice.OneIn(5)) return Offer(dice.Pick(wares), amount, dice);
  Lot bag{"Bag", "bag", 0xE76};
  bag.description = kit;
  for (const Ware& ware : wares) {
    bag.contents.push_back({ware.title, amount});
    bag.price += Offer(ware, amount, dice).price;
  }
  return bag;
}

Lot Reagents(Dice& dice) {
  constexpr std::array kReagents{Ware{"BlackPearl", "black pearl", 0xF7A, 7},
                                 Ware{"Bloodmoss", "blood moss", 0xF7B, 7},
                                 Ware{"Garlic", "garlic", 0xF84, 4},
                                 Ware{"Ginseng", "ginseng", 0xF85, 4},
                                 Ware{"MandrakeRoot", "mandrake root", 0xF86, 5},
                                 Ware{"Nightshade", "nightshade", 0xF88, 5},
                                 Ware{"SulfurousAsh", "sulfurous ash", 0xF8C, 4},
                                 Ware{"SpidersSilk", "spiders' silk", 0xF8D, 4}};
  return StackOrKit(kReagents, 100, "A mage's kit", dice);
}

Lot Potions(Dice& dice) {
  constexpr std::array kPotions{Ware{"GreaterHealPotion", "greater heal potion", 0xF0C, 60},
                                Ware{"GreaterCurePotion", "greater cure potion", 0xF07, 55},
                                Ware{"TotalRefreshPotion", "total refresh potion", 0xF0B, 60},
                                Ware{"GreaterStrengthPotion", "greater strength potion", 0xF09, 45},
                                Ware{"DeadlyPoisonPotion", "deadly poison potion", 0xF0A, 140}};
  return StackOrKit(kPotions, 10, "Ready for the dungeon", dice);
}

Lot Armed(Lot lot, Dice& dice) {
  constexpr std::array<std::string_view, 6> kSlayers{"Dragon", "Undead",   "Repond",
                                                     "Demon",  "Arachnid", "Elemental"};
  constexpr std::array kBonuses{Bonus{"Hit Lightning", 50, "%"}, Bonus{"Hit Mana Leech", 50, "%"},
                                Bonus{"Hit Chance Increase", 15, "%"}, Bonus{"Luck", 100, ""}};
  if (dice.OneIn(2))
    lot.properties = {"Exceptional", Cat("Damage Increase ", dice.Between(35, 50), "%")};
  if (dice.OneIn(4)) {
    lot.properties.push_back(Cat(dice.Pick(kSlayers), " Slayer"));
    lot.price *= 3;
  }
  Enchant(lot, kBonuses, dice);
  return lot;
}

Lot Weapon(Dice& dice) {
  constexpr std::array kMetals{Material{"", 0, 1},           Material{"dull copper ", 2419, 2},
                               Material{"copper ", 2413, 2}, Material{"agapite ", 2425, 3},
                               Material{"verite ", 2207, 4}, Material{"valorite ", 2219, 8}};
  constexpr std::array kWeapons{
      Ware{"Katana", "katana", 0x13FF, 700},        Ware{"Kryss", "kryss", 0x1401, 650},
      Ware{"WarHammer", "war hammer", 0x1439, 900}, Ware{"Longsword", "longsword", 0xF61, 750},
      Ware{"Halberd", "halberd", 0x143E, 1000},     Ware{"DoubleAxe", "double axe", 0xF4B, 950}};
  const Material metal = dice.Pick(kMetals);
  return Armed(MadeOf(metal, dice.Pick(kWeapons), dice), dice);
}

Lot Archery(Dice& dice) {
  constexpr std::array kShot{Ware{"Arrow", "arrow", 0xF3F, 5},
                             Ware{"Bolt", "crossbow bolt", 0x1BFB, 6}};
  if (dice.OneIn(3)) return StackOrKit(kShot, 200, "For a long hunt", dice);
  constexpr std::array kWoods{Material{"", 0, 1}, Material{"oak ", 2010, 2},
                              Material{"yew ", 1192, 3}, Material{"heartwood ", 1193, 7}};
  constexpr std::array kBows{Ware{"Bow", "bow", 0x13B2, 600},
                             Ware{"CompositeBow", "composite bow", 0x26C2, 1100},
                             Ware{"HeavyCrossbow", "heavy crossbow", 0x13FD, 900}};
  const Material wood = dice.Pick(kWoods);
  return Armed(MadeOf(wood, dice.Pick(kBows), dice), dice);
}

Lot Armour(Dice& dice) {
  constexpr std::array kHides{Material{"", 0, 1}, Material{"spined ", 2220, 2},
                              Material{"horned ", 2117, 3}, Material{"barbed ", 2129, 5}};
  constexpr std::array kPieces{Ware{"LeatherChest", "leather tunic", 0x13CC, 600},
                               Ware{"LeatherLegs", "leather leggings", 0x13CB, 500},
                               Ware{"LeatherArms", "leather sleeves", 0x13CD, 400},
                               Ware{"LeatherGloves", "leather gloves", 0x13C6, 300},
                               Ware{"LeatherGorget", "leather gorget", 0x13C7, 300}};
  constexpr std::array kBonuses{Bonus{"Lower Reagent Cost", 20, "%"},
                                Bonus{"Lower Mana Cost", 8, "%"}, Bonus{"Mana Regeneration", 2, ""},
                                Bonus{"Luck", 100, ""}};
  const Material hide = dice.Pick(kHides);
  Lot lot = MadeOf(hide, dice.Pick(kPieces), dice);
  Enchant(lot, kBonuses, dice);
  for (const char* harm : {"Physical", "Fire", "Cold", "Poison", "Energy"})
    lot.properties.push_back(Cat(harm, " Resist ", hide.worth + dice.Between(2, 12), "%"));
  return lot;
}

Lot Jewel(Dice& dice) {
  constexpr std::array kJewels{Ware{"GoldRing", "ring", 0x108A, 1500},
                               Ware{"SilverRing", "ring", 0x1F09, 1200},
                               Ware{"GoldBracelet", "bracelet", 0x1086, 1500}};
  constexpr std::array<std::string_view, 4> kTalents{"Magery", "Animal Taming", "Tactics",
                                                     "Musicianship"};
  constexpr std::array kBonuses{
      Bonus{"Faster Casting", 1, ""}, Bonus{"Faster Cast Recovery", 3, ""},
      Bonus{"Defense Chance Increase", 15, "%"}, Bonus{"Spell Damage Increase", 12, "%"},
      Bonus{"Lower Reagent Cost", 20, "%"}};
  Lot lot = Offer(dice.Pick(kJewels), 1, dice);
  const std::string_view talent = dice.Pick(kTalents);
  lot.properties = {Cat(talent, " +", dice.Between(3, 15))};
  Enchant(lot, kBonuses, dice);
  return lot;
}

Lot PowerScroll(Dice& dice) {
  struct Skill {
    std::string_view name;
    std::int64_t worth;
  };
  constexpr std::array<std::string_view, 4> kRanks{"a wonderous", "an exalted", "a mythical",
                                                   "a legendary"};
  constexpr std::array kSkills{Skill{"Magery", 2000},        Skill{"Swordsmanship", 1200},
                               Skill{"Animal Taming", 2400}, Skill{"Meditation", 800},
                               Skill{"Archery", 1000},       Skill{"Resisting Spells", 1400},
                               Skill{"Tactics", 1800},       Skill{"Peacemaking", 300}};
  const std::int64_t rank = dice.Between(0, 3);
  const Skill skill = dice.Pick(kSkills);
  Lot lot = Offer({"PowerScroll", "", 0x14F0, skill.worth << (2 * rank)}, 1, dice);
  lot.title = Cat(kRanks.at(rank), " scroll of ", skill.name, " (", 105 + 5 * rank, " Skill)");
  lot.hue = 1153;
  lot.properties = {"Cursed"};
  return lot;
}

Lot Supplies(Dice& dice) {
  constexpr std::array kSupplies{
      Ware{"IronIngot", "iron ingots", 0x1BF2, 9}, Ware{"Board", "boards", 0x1BD7, 4},
      Ware{"Leather", "cut leather", 0x1081, 7}, Ware{"Feather", "feathers", 0x1BD1, 3},
      Ware{"Bandage", "clean bandage", 0xE21, 4}};
  const Ware ware = dice.Pick(kSupplies);
  if (dice.OneIn(2)) return Offer(ware, 100 * dice.Between(1, 5), dice);
  const std::int64_t amount = 1000 * dice.Between(1, 5);
  Lot deed = Offer({"CommodityDeed", "commodity deed", 0x14F0, amount * ware.worth}, 1, dice);
  deed.hue = 1426;
  deed.properties = {Cat(amount, " ", ware.title)};
  deed.contents = {{ware.title, amount}};
  return deed;
}

}  // namespace

const Trade& Trade::Draw(Dice& dice) {
  static constexpr std::array kTrades{Trade{"Reagents", Reagents},   Trade{"Apothecary", Potions},
                                      Trade{"Forge", Weapon},        Trade{"Bows & Bolts", Archery},
                                      Trade{"Leatherworks", Armour}, Trade{"Jewels", Jewel},
                                      Trade{"Scrolls", PowerScroll}, Trade{"Supplies", Supplies}};
  return kTrades.at(dice.Roll() % kTrades.size());
}

void Lot::Write(JsonWriter& json) const {
  json.BeginObject().Field("name", name).Field("amount", amount).Field("price", price);
  json.Field("title", title)
      .Field("itemId", item_id)
      .Field("hue", hue)
      .FieldUnlessEmpty("description", description);
  if (!properties.empty()) {
    json.BeginArray("properties");
    for (const std::string& line : properties) json.Value(line);
    json.EndArray();
  }
  if (!contents.empty()) {
    json.BeginArray("contents");
    for (const Stack& stack : contents)
      json.BeginObject().Field("title", stack.title).Field("amount", stack.amount).EndObject();
    json.EndArray();
  }
  json.EndObject();
}

}  // namespace shardwire::simulate
