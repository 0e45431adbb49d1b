#include "json/parser.h"

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "base/limits.h"
#include "base/text.h"
#include "json/writer.h"

namespace shardwire {
namespace {

namespace dom = simdjson::dom;

Problem TooDeep() {
  return {.code = "too-deep",
          .text = Cat("is nested deeper than the limit of ", kMaxFrameDepth, " levels")};
}

Problem Unreadable(std::string_view text, simdjson::error_code error) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return {.code = "not-utf8", .text = "is UTF-16; frames are UTF-8"};
  }
  if (!simdjson::validate_utf8(text.data(), text.size())) {
    return {.code = "not-utf8", .text = "is not valid UTF-8"};
  }
  if (error == simdjson::DEPTH_ERROR) return TooDeep();
  if (OpensIndentedJson(text)) {
    return {.code = "not-json",
            .text = "begins indented JSON; put each frame on one line, or name the file .json"};
  }
  return {.code = "not-json", .text = WhyUnreadable(text, error, Locate::kByByte)};
}

// Tells a repeated key. For an object of ordinary size, one bit a key rules out most comparisons.
class SeenKeys {
 public:
  explicit SeenKeys(dom::object object) : object_(object), large_(object.size() > 48) {}

  bool Repeats(std::string_view key) {
    if (large_) return !keys_.insert(key).second;
    const std::size_t hash = key.empty() ? 0 : key.size() * 7 + key.front() * 3UL + key.back();
    const std::uint64_t bit = std::uint64_t{1} << (hash % 64);
    if ((std::exchange(bits_, bits_ | bit) & bit) == 0) return false;
    for (auto field = object_.begin(); field.key_c_str() != key.data(); ++field) {
      if (field.key_equals(key)) return true;
    }
    return false;
  }

 private:
  dom::object object_;
  bool large_;
  std::uint64_t bits_ = 0;
  absl::flat_hash_set<std::string_view> keys_;
};

// Finds the first breach of a limit. Its pointer is built on the way back up.
class Inspector {
 public:
  explicit Inspector(Passwords passwords) : passwords_(passwords) {}

  bool Passes(dom::element value, int depth) {
    const dom::element_type type = value.type();
    if (type != dom::element_type::OBJECT && type != dom::element_type::ARRAY) return true;
    if (depth > kMaxFrameDepth) return Fail(TooDeep());
    return type == dom::element_type::OBJECT
               ? ObjectPasses(value.get_object().value_unsafe(), depth)
               : ArrayPasses(value.get_array().value_unsafe(), depth);
  }

  Problem TakeProblem() { return std::move(*problem_); }

 private:
  bool ObjectPasses(dom::object object, int depth) {
    SeenKeys seen(object);
    for (const dom::key_value_pair field : object) {
      if (!KeyPasses(field.key, seen) || !Passes(field.value, depth + 1)) {
        problem_->pointer.insert(0, PointerStep(field.key));
        return false;
      }
    }
    return true;
  }

  bool KeyPasses(std::string_view key, SeenKeys& seen) {
    if (passwords_ == Passwords::kForbid && IsPasswordName(key)) {
      return Fail({.code = "forbidden-field", .text = "is forbidden; never send this field"});
    }
    return !seen.Repeats(key) || Fail({.code = "duplicate-key", .text = "appears twice"});
  }

  bool ArrayPasses(dom::array array, int depth) {
    std::size_t index = 0;
    for (const dom::element item : array) {
      if (!Passes(item, depth + 1)) {
        problem_->pointer.insert(0, Cat("/", index));
        return false;
      }
      ++index;
    }
    return true;
  }

  bool Fail(Problem problem) {
    problem_ = std::move(problem);
    return false;
  }

  Passwords passwords_;
  std::optional<Problem> problem_;
};

}  // namespace

// simdjson is quick but does not say where, so a bad text is read again for the message.
std::string WhyUnreadable(std::string_view text, simdjson::error_code error, Locate locate) {
  const auto at = [&](std::size_t offset) {
    if (locate == Locate::kByByte) return Cat("byte ", offset + 1);
    const std::string_view before = text.substr(0, offset);
    return Cat("line ", std::count(before.begin(), before.end(), '\n') + 1, ", column ",
               offset - before.rfind('\n'));
  };
  rapidjson::MemoryStream stream(text.data(), text.size());
  rapidjson::BaseReaderHandler<> ignore;
  constexpr unsigned kFlags =
      rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag;
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, ignore);
  const std::size_t nul = text.find('\0');
  if (nul != std::string_view::npos) return Cat("is not JSON: ", at(nul), " is a NUL");
  if (result.IsError() ? result.Code() == rapidjson::kParseErrorStringUnicodeSurrogateInvalid
                       : error == simdjson::STRING_ERROR) {
    return R"(holds half of a surrogate pair: an escape from \ud800 to \udfff without its partner. )"
           R"(A text was probably cut inside an emoji; cut between characters, or send \ufffd)";
  }
  if (result.IsError() && result.Offset() >= text.size())
    return Cat("is not JSON: it ends too early",
               locate == Locate::kByLine ? ", at " + at(text.size()) : "");
  if (result.IsError())
    return Cat("is not JSON at ", at(result.Offset()), ": ",
               rapidjson::GetParseError_En(result.Code()));
  if (error == simdjson::NUMBER_ERROR) return "holds a number that does not fit 64 bits";
  return Cat("is not JSON: ", simdjson::error_message(error));
}

bool IsPasswordName(std::string_view name) {
  constexpr std::string_view kPassword = "password";
  return name.size() == kPassword.size() && absl::EqualsIgnoreCase(Absl(name), Absl(kPassword));
}

std::optional<dom::element> JsonParser::Read(std::string_view text, Problems& problems,
                                             std::size_t slack) {
  dom::element root;
  const bool needs_copy = slack < simdjson::SIMDJSON_PADDING;
  const auto error = parser_.parse(text.data(), text.size(), needs_copy).get(root);
  if (error == simdjson::SUCCESS) return root;
  problems.push_back(Unreadable(text, error));
  return std::nullopt;
}

void JsonParser::Inspect(dom::element root, Passwords passwords, Problems& problems,
                         int first_level) {
  if (Inspector inspector(passwords); !inspector.Passes(root, first_level))
    problems.push_back(inspector.TakeProblem());
}

std::optional<dom::element> JsonParser::Parse(std::string_view text, Passwords passwords,
                                              Problems& problems, int first_level) {
  const std::optional<dom::element> root = Read(text, problems);
  if (root) Inspect(*root, passwords, problems, first_level);
  return root;
}

}  // namespace shardwire
