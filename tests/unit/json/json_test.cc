#include <gmock/gmock.h>

#include "base/text.h"
#include "json/edit.h"
#include "json/parser.h"
#include "json/writer.h"

namespace shardwire {
namespace {

// "code pointer", or empty.
std::string Fault(const std::string& text) {
  Problems problems;
  JsonParser().Parse(text, Passwords::kForbid, problems);
  return problems.empty() ? "" : Cat(problems[0].code, " ", problems[0].pointer);
}

std::string Nested(int levels) { return std::string(levels, '[') + std::string(levels, ']'); }

TEST(WithoutItems, CutsThatMemberAloneWhereverItStands) {
  const auto data = [](const std::string& members) {
    return R"({"items":1,"data":{)" + members + "}}";
  };
  EXPECT_EQ(WithoutItems(data(R"("items":[{"a":"]"}],"kind":"k")")), data(R"("kind":"k")"));
  EXPECT_EQ(WithoutItems(data(R"("a":1.0 , "it\u0065ms" : [] , "b":2)")),
            data(R"("a":1.0 , "b":2)"));
  EXPECT_EQ(WithoutItems(data(R"("a":",", "items":[1,2] )")), data(R"("a":",")"));
  EXPECT_EQ(WithoutItems(data(R"("a":{"items":[]})")), data(R"("a":{"items":[]})"));
}

TEST(JsonParser, AllowsThirtyTwoLevels) {
  EXPECT_EQ(Fault(Nested(32)), "");
  EXPECT_THAT(Fault(Nested(33)), testing::StartsWith("too-deep"));
  EXPECT_EQ(Fault(Nested(100'000)), "too-deep ");
}

TEST(JsonParser, FindsARepeatedKeyHoweverItIsSpelt) {
  EXPECT_EQ(Fault(R"({"a":[{"b/":1,"\u0062/":2}]})"), "duplicate-key /a/0/b~1");
  EXPECT_EQ(Fault(R"({"":1,"":2})"), "duplicate-key /");
  std::string wide = "{";
  for (int i = 0; i < 30'000; ++i) wide += Cat("\"k", i, "\":0,");
  EXPECT_EQ(Fault(wide + R"("last":0})"), "");
  EXPECT_EQ(Fault(wide + R"("k7":0})"), "duplicate-key /k7");
}

TEST(JsonParser, TellsTheFaultsApart) {
  EXPECT_EQ(Fault(R"({"a":{"PassWord":null}})"), "forbidden-field /a/PassWord");
  EXPECT_EQ(Fault("{\"a\":\"\xC3\"}"), "not-utf8 ");
  EXPECT_EQ(Fault(R"({"a":1)"), "not-json ");
  EXPECT_EQ(Fault(std::string("{}\0", 3)), "not-json ");
}

TEST(JsonEdit, MovesFields) {
  const std::vector<FieldRename> renames = {{"/gold", "/fees/funds"}, {"/i/*/n", "/i/*/name"}};
  EXPECT_EQ(WithRenamedFields(R"({"gold":5,"i":[{"n":"a"},3]})", renames),
            R"({"i":[{"name":"a"},3],"fees":{"funds":5}})");
}

TEST(JsonWriter, EscapesTextAndSkipsWhatIsAbsent) {
  std::string text;
  JsonWriter(text)
      .ContinueObject(R"({"a":1})")
      .Field("b", "x\"\n")
      .Field("c", std::optional<int>())
      .BeginArray("d")
      .Value(true)
      .Value(-2)
      .EndArray()
      .EndObject();
  EXPECT_EQ(text, R"({"a":1,"b":"x\"\n","d":[true,-2]})");
}

TEST(JsonEdit, KeepsEveryOtherValue) {
  const std::vector<std::string> gone = {"/a"};
  EXPECT_EQ(WithoutFields(R"({"a":1,"n":9007199254740993,"s":"\u0000é","x":0.1})", gone),
            R"({"n":9007199254740993,"s":"\u0000é","x":0.1})");
}

}  // namespace
}  // namespace shardwire
