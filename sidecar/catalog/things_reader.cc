#include "catalog/things_reader.h"

#include <list>

#include "absl/strings/str_replace.h"
#include "catalog/phrase.h"
#include "config/setting_parsers.h"
#include "config/settings.h"
#include "event/own_kinds.h"
#include "json/writer.h"

namespace shardwire::catalog {
namespace {

using config::Parser;
using config::TomlEntry;

// The keys of one table. A later value takes the place of an earlier one.
struct Keys {
  struct Value {
    std::string text;
    std::string place;
    bool is_own = false;  // Else it is of the built-in overlay.
  };
  using Parsers = std::vector<std::pair<std::string_view, Parser>>;

  // In the order of `parsers`, so that each can rely on those before it.
  absl::Status Read(const Parsers& parsers, bool& is_own) const {
    std::vector<std::string_view> known;
    for (const auto& [key, parse] : parsers) known.push_back(key);
    for (const auto& [key, value] : values) {
      if (std::ranges::count(known, key) == 0)
        return Within(value.place, config::Unknown("key", key, known));
    }
    for (const auto& [key, parse] : parsers) {
      const auto found = values.find(key);
      if (found == values.end()) continue;
      is_own = found->second.is_own;
      SW_TRY(Within(found->second.place, parse(found->second.text)));
    }
    return absl::OkStatus();
  }
  // `others` are the tables before it, one of which may have been meant.
  absl::Status Need(const char* key, const std::list<Keys>& others) const {
    if (values.contains(key)) return absl::OkStatus();
    std::vector<std::string_view> names;
    for (const Keys& other : others) {
      if (other.of == of && other.name != name) names.push_back(other.name);
    }
    const bool only_rewords = !values.contains("levels") && !values.contains("removed") &&
                              !values.contains("listed") && !names.empty();
    return Invalid(place, ": ", name, " needs `", key, "`",
                   only_rewords ? Cat("; or did you mean \"", Nearest(name, names), "\"?") : "");
  }

  std::string name;
  std::string of;  // A rule's thing.
  std::string place;
  std::map<std::string, Value, std::less<>> values;
};

Keys& KeysNamed(std::list<Keys>& tables, const std::string& name, const std::string& place) {
  const auto found = std::ranges::find(tables, name, &Keys::name);
  return found != tables.end() ? *found : tables.emplace_back(Keys{.name = name, .place = place});
}

std::string AsSettingName(std::string_view rule) {
  return absl::StrReplaceAll(Absl(rule), {{"-", "_"}});
}

// The members that every alert or item has.
bool IsReserved(std::string_view name) {
  constexpr std::array<std::string_view, 21> kReserved = {
      "kind",    "alertId",   "rule",    "level",    "acct",    "acctCreated", "dueAt",
      "text",    "expiresAt", "initial", "cause",    "removal", "goods",       "reclaimBy",
      "outcome", "at",        "newsAt",  "doubtful", "derived", "label",       "shard"};
  return std::ranges::count(kReserved, name) > 0;
}

class ThingsReader {
 public:
  ThingsReader(const config::Overlay& overlay, CheckPointer check)
      : overlay_(overlay), check_(check) {}

  absl::StatusOr<Things> Read(const std::vector<TomlEntry>& rule_settings) {
    for (const TomlEntry& entry : overlay_.built_in_things)
      SW_TRY(Within(entry.place, Sort(entry, false)));
    for (const TomlEntry& entry : overlay_.own_things)
      SW_TRY(Within(entry.place, Sort(entry, true)));
    for (const TomlEntry& entry : rule_settings) SW_TRY(Within(entry.place, Set(entry)));
    SW_TRY(ReadSayings());
    for (const Keys& keys : thing_keys_) SW_TRY(ReadThing(keys));
    for (Keys& keys : rule_keys_) SW_TRY(ReadRule(keys));
    things_.built_in = overlay_.own_things.empty();
    return std::move(things_);
  }

 private:
  absl::Status Sort(const TomlEntry& entry, bool is_own) {
    const std::vector<std::string>& path = entry.path;
    const std::size_t size = path.size() + (entry.is_empty_table ? 1 : 0);
    Keys* keys = &sayings_;
    if (path[0] == "things" && (size == 3 || (size == 5 && path[2] == "alerts"))) {
      if (!IsName(path[1], "_-"))
        return Invalid("a thing's name has only letters, digits, _ and -");
      keys = &KeysNamed(thing_keys_, path[1], entry.place);
      if (size == 5) {
        const Symbol rule(path[3]);
        keys = &KeysNamed(rule_keys_, path[3], entry.place);
        if (!IsName(path[3], "_-"))
          return Invalid("a rule's name has only letters, digits, _ and -");
        if ((!keys->of.empty() && keys->of != path[1]) || IsLoginRule(rule) || rule == kShardDown)
          return Invalid("the rule's name \"", path[3],
                         "\" is used twice; give this one another, such as \"", path[1], "-",
                         path[3], "\"");
        keys->of = path[1];
      }
    } else if (size != 2 || path[0] != "say") {
      return entry.is_empty_table && size < 5
                 ? absl::OkStatus()
                 : Invalid("the tables are things.NAME, things.NAME.alerts.RULE and say");
    }
    if (!entry.is_empty_table) keys->values[path.back()] = {entry.value, entry.place, is_own};
    return absl::OkStatus();
  }

  absl::Status Set(const TomlEntry& setting) {
    std::vector<std::string> known;
    for (Keys& rule : rule_keys_) {
      for (const char* key : {"enabled", "levels", "grace", "repeat_after", "drift"}) {
        known.push_back(Cat("alerts.", AsSettingName(rule.name), ".", key));
        if (setting.path[1] != AsSettingName(rule.name) || setting.path[2] != key) continue;
        rule.values[key] = {setting.value, setting.place};
        return absl::OkStatus();
      }
    }
    return config::UnknownSetting(Cat("alerts.", setting.path[1], ".", setting.path[2]), known);
  }

  absl::Status ReadSayings() {
    Keys::Parsers parsers;
    for (const TomlEntry& entry : overlay_.built_in_things) {
      if (entry.path[0] != "say") continue;
      parsers.emplace_back(entry.path[1], [this, name = entry.path[1]](std::string_view phrase) {
        things_.say.push_back({name, Cat(phrase)});
        return CheckPhrase(phrase,
                           {"acct", "shard", "label", "level", "outcome", "cause", "shutdown"});
      });
    }
    return sayings_.Read(parsers, is_own_);
  }

  Parser PointerOf(const Thing& thing, Pointer& target, bool may_be_derived = false,
                   bool is_text = true) {
    return [this, &thing, &target, may_be_derived, is_text](std::string_view text) {
      SW_ASSIGN(target, Pointer::Parse(text));
      const bool is_derived = target.steps[0] == "derived";
      if (is_derived && !may_be_derived)
        return Invalid("only `due` and `show` may lead into derived");
      // A shard's own schema may leave out what a built-in rule only shows, or works out.
      if (!is_own_ && (!is_text || is_derived)) return absl::OkStatus();
      return check_(thing.listed, target, {is_text ? R"("")" : ""});
    };
  }

  // "/pointer=Value".
  Parser ConditionOf(const Thing& thing, Named& target) {
    return [this, &thing, &target](std::string_view text) {
      const std::size_t equals = text.find('=');
      if (equals == std::string_view::npos)
        return Invalid("write a pointer and a value, as in \"/state=Broken\"");
      target.name = text.substr(equals + 1);
      return PointerOf(thing, target.pointer)(text.substr(0, equals));
    };
  }

  static std::vector<std::string_view> NamesIn(const Thing& thing, const std::vector<Named>& more) {
    std::vector<std::string_view> names = {thing.key};
    for (const auto* list : {&thing.show, &more}) {
      for (const Named& shown : *list) names.push_back(shown.name);
    }
    return names;
  }

  // Each is "/pointer" or "name=/pointer".
  Parser ShowOf(const Thing& thing, std::vector<Named>& target) {
    return [this, &thing, &target](std::string_view list) {
      for (const absl::string_view item : absl::StrSplit(Absl(list), ',', absl::SkipEmpty())) {
        const std::size_t equals = item.find('=');
        Named shown;
        SW_TRY(
            PointerOf(thing, shown.pointer, true, /*is_text=*/false)(Std(item.substr(equals + 1))));
        shown.name = equals == absl::string_view::npos ? shown.pointer.steps.back()
                                                       : Cat(item.substr(0, equals));
        if (shown.pointer.Text() == "/" + thing.key) continue;
        if (IsReserved(shown.name) || std::ranges::count(NamesIn(thing, target), shown.name) > 0 ||
            !IsName(shown.name, "_-"))
          return Invalid(
              "an alert cannot carry \"", shown.name,
              "\" under that name; give it another, as in \"other=", shown.pointer.Text(), "\"");
        target.push_back(std::move(shown));
      }
      return absl::OkStatus();
    };
  }

  static Parser PhraseOf(std::string& target, const Thing& thing, const std::vector<Named>& more,
                         const std::vector<std::string_view>& others) {
    return [&target, &thing, &more, others](std::string_view phrase) {
      std::vector<std::string_view> names = NamesIn(thing, more);
      names.insert(names.end(), {"acct", "shard"});
      names.insert(names.end(), others.begin(), others.end());
      return CheckPhrase(target = phrase, names);
    };
  }

  Parser KindOf(Thing& thing, std::string& target) {
    return [this, &thing, &target](std::string_view name) {
      const auto found = overlay_.kinds.find(Cat(name));
      if (found == overlay_.kinds.end()) {
        std::vector<std::string_view> known;
        for (const auto& [kind, spec] : overlay_.kinds) known.push_back(kind);
        return is_own_ ? config::Unknown("kind", name, known) : config::Text(target)(name);
      }
      if (things_.OfKind(name) != nullptr) return Invalid("the kind \"", name, "\" is used twice");
      const config::KindSpec& kind = found->second;
      target = name;
      if (&target == &thing.listed) {
        thing.topic = kind.topic;
        thing.key = kind.key.empty() && !is_own_ ? "serial" : kind.key;
        thing.protocol =
            kind.schemas.contains(kOwnProtocol) ? kOwnProtocol : kind.protocols.front();
      }
      thing.tombstone = kind.tombstone || is_own_;
      if (!is_own_) return absl::OkStatus();
      if (!overlay_.topics.at(kind.topic).compacted)
        return Invalid("the topic of \"", name, "\" needs `compacted = true` under [topics.",
                       kind.topic, "]");
      if (kind.key.empty() || kind.key != thing.key || kind.topic != thing.topic ||
          things_.OnTopic(kind.topic) != &thing)
        return Invalid("a thing's two kinds need the same `key`, and one topic of their own");
      return check_(target, {{kind.key}}, {});
    };
  }

  absl::Status ReadThing(const Keys& keys) {
    static const std::vector<Named> kNoMore;
    Thing& thing = things_.all.emplace_back(Thing{.name = Symbol(keys.name)});
    SW_TRY(keys.Read(
        {{"listed", KindOf(thing, thing.listed)},
         {"removed", KindOf(thing, thing.removed)},
         {"owner", PointerOf(thing, thing.owner)},
         {"show", ShowOf(thing, thing.show)},
         {"causes", config::List(thing.causes, config::Required)},
         {"label", PhraseOf(thing.label, thing, kNoMore, {})},
         {"outcome", PhraseOf(thing.outcome, thing, kNoMore, {"label", "outcome", "goods"})}},
        is_own_));
    SW_TRY(keys.Need("listed", thing_keys_));
    if (IsReserved(thing.key) && (thing.key != "acct" || thing.owner.Text() != "/acct"))
      return Invalid(keys.place, ": an alert cannot carry the key \"", thing.key,
                     "\" under that name; rename the field");
    if (thing.label.empty()) thing.label = Cat("{name?{name}|{", thing.key, "}}");
    return keys.Need("removed", thing_keys_);
  }

  // One of the rule's first `count` stages, in any case.
  static Parser StageOf(const Rule& rule, Symbol& target, std::ptrdiff_t count) {
    return [&rule, &target, count](std::string_view name) {
      std::vector<std::string_view> names;
      for (const Symbol stage : std::span(rule.stages).first(count)) names.push_back(stage.view());
      if (rule.RankOf(Symbol(name)) >= count)
        return Invalid("\"", name, "\" is not before the `end`, so it is too late to warn");
      std::size_t index = 0;
      SW_TRY(config::Choice(index, names)(name));
      target = rule.stages[index];
      return absl::OkStatus();
    };
  }

  absl::Status TakeLikeness(Keys& keys) const {
    const auto like = keys.values.extract("like");
    if (like.empty()) return absl::OkStatus();
    std::vector<std::string_view> known;
    for (const Keys& other : rule_keys_) {
      known.push_back(other.name);
      if (other.name != like.mapped().text) continue;
      for (const char* key : {"stages", "end", "levels"}) {
        if (other.values.contains(key)) keys.values.insert(*other.values.find(key));
      }
      return absl::OkStatus();
    }
    return Within(like.mapped().place, config::Unknown("rule", like.mapped().text, known));
  }

  absl::Status ReadRule(Keys& keys) {
    SW_TRY(TakeLikeness(keys));
    Thing& thing = *std::ranges::find(things_.all, Symbol(keys.of), &Thing::name);
    Rule& rule = thing.rules.emplace_back(Rule{.name = Symbol(keys.name)});
    const bool has_stages = keys.values.contains("stage") || keys.values.contains("stages");
    const auto symbol = [](Symbol& one) {
      return config::Into(one, [](std::string_view text) { return Symbol(text); });
    };
    const auto lead = [](Millis& one) { return config::Duration(one, std::chrono::seconds(1)); };
    const auto level = [&rule](Symbol& one) { return StageOf(rule, one, rule.end_rank()); };
    const auto end = [&rule](std::string_view name) {
      return StageOf(rule, rule.end, std::ssize(rule.stages))(name);
    };
    Keys::Parsers parsers = {{"enabled", config::Bool(rule.enabled)},
                             {"due", PointerOf(thing, rule.due, true)},
                             {"drift", config::Duration(rule.drift, Millis(0))},
                             {"stage", PointerOf(thing, rule.stage)},
                             {"stages", config::List(rule.stages, symbol)},
                             {"unless_owner", PointerOf(thing, rule.unless_owner)},
                             {"unwarned", config::Text(rule.unwarned)},
                             {"show", ShowOf(thing, rule.show)},
                             {"say", PhraseOf(rule.say, thing, rule.show, {"label", "level"})},
                             {"like", nullptr}};
    const Keys::Parsers of_stages = {{"end", end},
                                     {"levels", config::List(rule.levels, level)},
                                     {"update_if", ConditionOf(thing, rule.mark)}};
    const Keys::Parsers of_countdown = {
        {"levels", config::List(rule.leads, lead)},
        {"grace", config::Duration(rule.grace, Millis(0))},
        {"repeat_after", config::Duration(rule.repeat_after, Millis(0))},
        {"last_level_if", ConditionOf(thing, rule.mark)}};
    for (const auto& [key, unused] : has_stages ? of_countdown : of_stages) {
      if (const auto found = keys.values.find(key); found != keys.values.end() && key != "levels")
        return Invalid(found->second.place, ": `", key, "` is only for ",
                       has_stages ? "a countdown" : "a rule with stages");
    }
    std::ranges::copy(has_stages ? of_stages : of_countdown, std::back_inserter(parsers));
    if (!keys.values.contains("stages") && has_stages)
      keys.values.erase("levels");  // None could fit.
    SW_TRY(keys.Read(parsers, is_own_));
    for (const char* key :
         has_stages ? std::vector{"stage", "stages", "levels"} : std::vector{"due", "levels"})
      SW_TRY(keys.Need(key, rule_keys_));
    for (const Symbol stage : rule.levels) {
      SW_TRY(Within(keys.values.at("levels").place,
                    check_(thing.listed, rule.stage, {JsonString(stage.view()), true})));
    }
    return absl::OkStatus();
  }

  const config::Overlay& overlay_;
  CheckPointer check_;
  Keys sayings_;
  std::list<Keys> thing_keys_;
  std::list<Keys> rule_keys_;
  bool is_own_ = false;  // Of the value that is being read.
  Things things_;
};

}  // namespace

absl::StatusOr<Things> ReadThings(const config::Overlay& overlay,
                                  const std::vector<TomlEntry>& rule_settings, CheckPointer check) {
  return ThingsReader(overlay, check).Read(rule_settings);
}

}  // namespace shardwire::catalog
