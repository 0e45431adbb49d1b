// What a search finds, as docs/market.md gives it.
#include <gmock/gmock.h>

#include <random>

#include "base/text.h"
#include "outputs/market/index.h"
#include "outputs/market/words.h"

namespace shardwire::market {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// An item is known by its price.
class MarketIndex : public testing::Test {
 protected:
  void Put(const std::string& key, const std::string& items, const std::string& members = "") {
    const std::string listing = Cat("{", members, R"("items":[)", items, "]}");
    index_.Put(key, 1, Fields(parser_.parse(listing).value()));
  }
  std::vector<double> Prices(const std::string& query, Search search = {}) const {
    search.words = WordsOfQuery(query);
    search.limit = 1000;
    std::vector<double> prices;
    for (const Hit& hit : index_.Find(search).first) prices.push_back(hit.unit_price);
    return prices;
  }
  bool Finds(const std::string& query, const std::string& text, const char* field = "title") {
    Put("a/1", Cat(R"({"price":1,")", field, R"(":")", text, "\"}"));
    return !Prices(query).empty();
  }

  simdjson::dom::parser parser_;
  Index index_;
};

TEST_F(MarketIndex, EachWordMustBeginAWordOfOneItem) {
  Put("a/1", R"({"price":1,"title":"Valorite Katana","properties":["Luck 40"]},
                {"price":2,"title":"Valorite Axe","description":"lucky"},
                {"price":3,"title":"Bag","contents":[{"title":"Katana"}]})",
      R"("shopName":"Arms",)");
  EXPECT_THAT(Prices("kat valorite"), ElementsAre(1));
  EXPECT_THAT(Prices("katana"), ElementsAre(1, 3));
  EXPECT_THAT(Prices("luck"), ElementsAre(1, 2));
  EXPECT_THAT(Prices("luck", {.titles_only = true}), ElementsAre(2));
  for (const char* query : {"tana", "axe katana", "arms"})
    EXPECT_THAT(Prices(query), IsEmpty()) << query;
}

TEST_F(MarketIndex, SpellingDoesNotMatter) {
  EXPECT_TRUE(Finds("solvring", "Sølvring"));
  EXPECT_TRUE(Finds("ÉPÉE", "epee"));
  EXPECT_TRUE(Finds("1000000", "A Check for 1,000,000"));
  EXPECT_TRUE(Finds("rubies", "Ruby"));
  EXPECT_TRUE(Finds("ruby", "Rubies"));
  EXPECT_TRUE(Finds("mage's", "Mage Hat"));
  EXPECT_TRUE(Finds("power scroll", "PowerScroll", "name"));
  EXPECT_TRUE(Finds("powerscroll", "PowerScroll", "name"));
  EXPECT_TRUE(Finds("日本刀", "伝説の日本刀です"));
  EXPECT_FALSE(Finds("本日", "伝説の日本刀です"));
}

TEST_F(MarketIndex, OddTextFindsItselfAndHidesNoWord) {
  const std::array pieces = {"a", "Z", "ß", "İ", "ﬃ", "\u0301", "剣", "한", "ｶ", "🗡",
                             "1", ",", ".", "-", "'", " ",      "%",  "s",  "’", "\u200D"};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (auto left = random() % 12; left > 0; --left) text += pieces.at(random() % pieces.size());
    EXPECT_TRUE(Finds(text, text)) << text;
    EXPECT_TRUE(Finds("katana", Cat(text, " katana ", text))) << text;
  }
  EXPECT_TRUE(Finds("\xFF katana \xE5\x89", Cat(std::string(5000, 'x'), "\\u0000 katana")));
}

TEST_F(MarketIndex, APropertyHasANameAndItsFirstNumber) {
  Put("a/1", R"({"price":1,"properties":["Damage Increase 35%","Weight: 1 Stone"]},
                {"price":2,"properties":["Damage Increase 10%","Durability 20 / 255"]},
                {"price":3,"properties":["Damage Increase -5%","Blessed"]})");
  EXPECT_THAT(Prices("", {.bounds = {{"damage increase", 10}}}), ElementsAre(1, 2));
  EXPECT_THAT(Prices("", {.bounds = {{.name = "damage increase", .most = 0}}}), ElementsAre(3));
  EXPECT_THAT(Prices("", {.bounds = {{"weight stones", 1, 1}}}), ElementsAre(1));
  EXPECT_THAT(Prices("", {.bounds = {{"durability", 20, 20}}}), ElementsAre(2));
  EXPECT_THAT(Prices("", {.bounds = {{"damage increase", 30}, {"durability"}}}), IsEmpty());
  EXPECT_THAT(index_.Properties().at(0), testing::FieldsAre("damage increase", 3U, -5, 35));
}

TEST_F(MarketIndex, FiltersAndSorts) {
  Put("a/1", R"({"price":30},{"price":100,"amount":50})", R"("map":"Felucca",)");
  Put("ab/1", R"({"price":50,"contents":[{"title":"Ingot","amount":10}]})");
  EXPECT_THAT(Prices(""), ElementsAre(30, 5, 2));
  EXPECT_THAT(Prices("", {.sort = Sort::kPriceDown}), ElementsAre(2, 5, 30));
  EXPECT_THAT(Prices("", {.sort = Sort::kUnitPrice}), ElementsAre(2, 5, 30));
  EXPECT_THAT(Prices("", {.min_price = 30, .max_price = 50}), ElementsAre(30, 5));
  EXPECT_THAT(Prices("", {.shard = "a"}), ElementsAre(30, 2));
  EXPECT_THAT(Prices("", {.map = "Felucca"}), ElementsAre(30, 2));
}

TEST_F(MarketIndex, LeavesOutWhatIsNotForSale) {
  Put("a/1", R"({"price":1},{"title":"Bag"},{"price":-1},{"price":"9"},null,7)");
  Put("a/2", R"({"price":2})", R"("searchable":false,)");
  Put("a/3", R"({"price":3})", R"("map":"Internal",)");
  EXPECT_THAT(Prices(""), ElementsAre(1));
}

TEST_F(MarketIndex, AVendorIsReplacedOrRemovedAlone) {
  Put("a/1", R"({"price":1})");
  Put("a/2", R"({"price":2})");
  Put("ab/1", R"({"price":3})");
  Put("a/1", R"({"price":4})");
  EXPECT_THAT(Prices(""), ElementsAre(2, 3, 4));
  index_.Put("a/2", 0, {});
  EXPECT_THAT(Prices(""), ElementsAre(3, 4));
  index_.RemoveShard("a");
  EXPECT_THAT(Prices(""), ElementsAre(3));
}

TEST_F(MarketIndex, PagesGiveEachOfManyEqualItemsOnce) {
  std::string items = R"({"price":1})";
  for (int i = 1; i < 300; ++i) items += R"(,{"price":1})";
  Put("a/1", items);
  std::multiset<std::size_t> seen;
  Search search{.limit = 10};
  for (int page = 0; page < 30; ++page) {
    const Hits hits = index_.Find(search);
    EXPECT_EQ(hits.total, 300U);
    for (std::size_t i = 0; i < search.limit; ++i) seen.insert(hits.first.at(i).ordinal);
    search.after = hits.first.at(search.limit - 1).place;
  }
  for (std::size_t ordinal = 0; ordinal < 300; ++ordinal) EXPECT_EQ(seen.count(ordinal), 1U);
}

// Enough different lines pass through for the index to drop and renumber some.
TEST_F(MarketIndex, ALongTurnoverLeavesOnlyWhatIsStocked) {
  for (int round = 0; round < 22; ++round) {
    std::string lines;
    for (int i = 0; i < 1000; ++i) lines += Cat("\"Uses ", round * 1000 + i, "\",");
    Put("a/1", Cat(R"({"price":1,"properties":[)", lines, "\"Blessed\"]}"));
    if (round == 9) Put("a/2", R"({"price":2,"title":"Katana","properties":["Luck 40"]})");
  }
  EXPECT_THAT(Prices("katana", {.bounds = {{"luck", 40, 40}}}), ElementsAre(2));
  EXPECT_THAT(Prices("blessed", {.bounds = {{"uses", 21'999}}}), ElementsAre(1));
  EXPECT_THAT(Prices("", {.bounds = {{"uses", 0, 20'999}}}), IsEmpty());
}

}  // namespace
}  // namespace shardwire::market
