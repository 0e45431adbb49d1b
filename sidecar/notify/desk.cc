#include "notify/desk.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "event/subject.h"
#include "notify/warnings.h"
#include "os/secret.h"

namespace shardwire::notify {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t kInGreeting = 5;
constexpr std::size_t kInList = 20;

std::string InWords(const Destination& to) {
  return Cat(to.channel == Channel::kMail ? "by mail to " : "on Discord to ", to.Masked());
}

class Conversation {
 public:
  Conversation(const Ask& ask, Subscriber& known, const Book& book, Instant now)
      : ask_(ask), known_(known), book_(book), now_(now) {
    if (!known_.IsOf(ask.created)) known_.Forget();
  }

  Lines Finish() {
    if (known_.subscription || known_.code || !known_.farewells.empty()) {
      if (ask_.created) known_.created = ask_.created;
      if (!ask_.command.empty()) known_.command = ask_.command;
    }
    return std::move(lines_);
  }

  void ShowWarnings(const std::vector<Warning>& warnings, std::int64_t more, Instant shard_now) {
    bool any_doubt = false;
    for (const Warning& warning : warnings) {
      any_doubt = any_doubt || !warning.is_sure;
      if (!warning.is_sure) continue;
      if (lines_.size() < (ask_.is_greeting ? kInGreeting : kInList)) {
        Say(warning.text, WhenOf(warning, shard_now, nullptr));
      } else {
        ++more;
      }
    }
    const bool points_on = ask_.is_greeting && !ask_.command.empty();
    if (more > 0)
      Say("There are ", more, " more.",
          points_on ? Cat(" Type ", ask_.command, " for a longer list.") : "");
    if (any_doubt) Say("The shard has yet to confirm some warnings. Ask again in a few minutes.");
    if (warnings.empty() && !ask_.is_greeting) Say("You have no warnings now.");
  }

  void Greet() {
    ShowRefusal();
    if (!known_.remark) return;
    Say(known_.remark->text);
    if (!known_.remark->first_shown_at) known_.remark->first_shown_at = now_;
  }

  void ShowSubscription() {
    if (!known_.subscription) {
      if (known_.remark) Say(known_.remark->text);
    } else if (const Destination& to = known_.subscription->to; book_.Offers(to.channel)) {
      Say("Your warnings are sent ", InWords(to), ". Type ", ask_.command, " off to stop that.");
    } else {
      Say("Your warnings were sent ", InWords(to), ", but this shard no longer offers that.");
    }
    if (known_.code && !known_.code->failure.empty()) {
      Say("No code could be sent ", InWords(known_.code->to), ": ", known_.code->failure, ".");
    } else if (known_.code) {
      Say("A code ", known_.code->sent ? "has gone " : "is waiting to go ",
          InWords(known_.code->to), ". Type ", ask_.command, " and the code.");
    }
    ShowRefusal();
    ShowWays();
  }

  void Obey() {
    const std::string verb = LowerCase(ask_.words.front());
    const std::string all = absl::StrJoin(ask_.words, " ");
    const std::string rest = absl::StrJoin(ask_.words.begin() + 1, ask_.words.end(), " ");
    const std::string digits = absl::StrReplaceAll(all, {{" ", ""}, {"-", ""}});
    if (verb == "off" || verb == "stop") return End();
    if (verb == "mail" || verb == "email" || verb == "e-mail")
      return SendCode(Channel::kMail, rest);
    if (verb == "discord") return SendCode(Channel::kDiscord, rest);
    if (Destination::From(Channel::kMail, all)) return SendCode(Channel::kMail, all);
    if (digits.find_first_not_of("0123456789") == std::string::npos) return Confirm(digits);
    Say("That was not understood. Type ", ask_.command, " alone to see your warnings, or ",
        ask_.command, " off to stop the messages.");
    ShowWays();
  }

 private:
  template <typename... Pieces>
  void Say(const Pieces&... pieces) {
    constexpr std::size_t kMaxLineBytes = 1000;
    lines_.push_back(ValidUtf8(OnOneLine(Cat(pieces...)), kMaxLineBytes));
  }

  void ShowRefusal() {
    if (known_.is_refused())
      Say("A message to you is delayed, and is tried again: ", known_.refusal, ".");
  }

  void ShowWays() {
    Lines ways;
    if (book_.Offers(Channel::kMail)) ways.push_back(ask_.command + " mail ADDRESS");
    if (book_.Offers(Channel::kDiscord)) ways.push_back(ask_.command + " discord NAME");
    if (ways.empty()) return Say("This shard sends no warnings by mail or on Discord.");
    Say(known_.subscription ? "To get them somewhere else" : "To be warned while you are away",
        ", type ", absl::StrJoin(ways, " or "), ".");
  }

  void SendCode(Channel channel, const std::string& typed) {
    const bool by_mail = channel == Channel::kMail;
    if (!book_.Offers(channel)) {
      if (std::ranges::any_of(kChannels, [this](Channel one) { return book_.Offers(one); }))
        Say("This shard sends no warnings ", by_mail ? "by mail." : "on Discord.");
      return ShowWays();
    }
    const std::optional<Destination> to = Destination::From(channel, typed);
    if (!to) {
      return Say(by_mail ? "That is not a mail address in plain English letters. Type "
                         : "That is not a name on Discord. Type ",
                 ask_.command, by_mail ? " mail name@example.org" : " discord and your user name.");
    }
    if (std::ranges::count(known_.requests, false, &Request::of_earlier_owner) >= kCodesPerDay ||
        book_.CodesFor(*to) >= kCodesPerDay) {
      return Say("An account, and an address, gets at most three codes a day. Try again later.");
    }
    if (known_.changed_at == Instant() && book_.is_full())
      return Say("This shard cannot take more subscriptions. Please tell the staff.");
    known_.requests.push_back({now_, to->Fingerprint()});
    known_.code = {*to, Cat(absl::Dec(RandomNumber() % 100'000'000, absl::kZeroPad8)),
                   now_ + kCodeIsGoodFor};
    if (book_.IsDelayed(channel)) {
      return Say("The shard's messages are delayed now, so your code is waiting to go ",
                 InWords(*to), ". Type ", ask_.command,
                 " and the code when it comes. If none has come in 30 "
                 "minutes, ask for a new one.");
    }
    Say("A code is on its way ", InWords(*to), ". Type ", ask_.command,
        " and the code within 30 minutes.");
    Say("If none comes, ", by_mail ? "look in your spam folder, and " : "", "type ", ask_.command,
        " to see why.");
  }

  void Confirm(const std::string& digits) {
    if (!known_.code || known_.code->expires_at <= now_ || !known_.code->failure.empty()) {
      Say("No code is waiting for this account. A code works once, for 30 minutes.");
      return ShowWays();
    }
    if (!SameSecret(digits, known_.code->digits)) {
      const int left = kTriesPerCode - ++known_.code->wrong_tries;
      if (left > 0) return Say("That is not the code. Tries left: ", left, ".");
      known_.code.reset();
      Say("That is not the code, and that was the last try. Ask for a new one.");
      return ShowWays();
    }
    const Destination to = std::exchange(known_.code, std::nullopt)->to;
    if (known_.subscription && !known_.subscription->to.IsSameAs(to)) TakeLeave(true);
    known_.subscription = {to, now_};
    known_.ever_subscribed = true;
    known_.refusal.clear();
    known_.remark = {Cat("Your warnings are now sent ", InWords(to),
                         ". If you did not choose that, change your password and type ",
                         ask_.command, " off.")};
    Say("Done. Your warnings are now sent ", InWords(to), ". Type ", ask_.command,
        " off to stop that.");
  }

  void End() {
    known_.code.reset();
    known_.remark.reset();
    known_.refusal.clear();
    if (!known_.subscription) return Say("No warnings are sent to you outside the game.");
    Say("Done. Your warnings are no longer sent ", InWords(known_.subscription->to), ".");
    TakeLeave(false);
  }

  void TakeLeave(bool is_replaced) {
    const Destination to = std::exchange(known_.subscription, std::nullopt)->to;
    if (book_.Offers(to.channel)) known_.farewells.push_back({to, now_, is_replaced});
  }

  const Ask& ask_;
  Subscriber& known_;
  const Book& book_;
  const Instant now_;
  Lines lines_;
};

}  // namespace

Ask Ask::Read(const Fields& fields, Problems& problems) {
  constexpr std::size_t kMaxWords = 16;
  constexpr std::size_t kMaxWordBytes = 512;
  constexpr std::size_t kMaxCommandBytes = 64;
  const auto require = [&problems](bool holds, const char* pointer, const char* text) {
    if (!holds) problems.push_back({.code = "schema", .pointer = pointer, .text = text});
  };
  Ask ask{.id = fields.Integer("id").value_or(0),
          .acct = AsSubject(LowerCase(fields.Text("acct"))),
          .created = fields.Time("acctCreated"),
          .is_greeting = fields.Bool("greeting").value_or(false),
          .command =
              ValidUtf8(OnOneLine(fields.String("command").value_or("[notify")), kMaxCommandBytes)};
  require(fields.Integer("id").has_value(), "/id", "is required, as a whole number");
  require(!ask.acct.empty(), "/acct", "is required, as an account's name");
  require(ask.created || !fields.Has("acctCreated") || IsNoDate(fields.Text("acctCreated")),
          "/acctCreated", "must be an instant with a UTC offset");
  const auto words = fields.Find("words");
  bool is_list = words && words->is_array();
  for (const simdjson::dom::element word : fields.Items("words")) {
    is_list = is_list && word.is_string();
    const std::string text = is_list ? ValidUtf8(word.get_string().value(), kMaxWordBytes) : "";
    for (const absl::string_view part : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
      if (ask.words.size() < kMaxWords) ask.words.emplace_back(part);
    }
  }
  require(is_list || ask.is_greeting, "/words", "must be a list of texts, unless greeting is true");
  return ask;
}

std::vector<std::string> Answer(const Ask& ask, const watch::State& state,
                                const watch::ShardState& shard, watch::Processor& processor,
                                Book& book, Instant now) {
  std::vector<Warning> warnings;
  std::int64_t more = 0;
  const bool is_command = !ask.is_greeting && !ask.words.empty();
  if (!is_command) {
    simdjson::dom::parser parser;
    const Fields notice(parser.parse(processor.NoticeOf(shard, ask.acct)).value());
    warnings = WarningsIn(notice, Vouched::For(state, shard.name, ask.acct), state.things(),
                          shard.name, Reader::kInGame);
    more = notice.Integer("more").value_or(0);
  }
  Lines lines;
  book.Edit({shard.name, ask.acct}, now, [&](Subscriber& known) {
    Conversation conversation(ask, known, book, now);
    if (is_command) {
      conversation.Obey();
    } else {
      conversation.ShowWarnings(warnings, more, shard.clock);
      ask.is_greeting ? conversation.Greet() : conversation.ShowSubscription();
    }
    lines = conversation.Finish();
  });
  return lines;
}

std::vector<Account> Unsubscribe(Book& book, const std::string& shard, const std::string& who,
                                 Instant now) {
  const std::string name = LowerCase(who);
  const std::optional<Destination> mailbox = Destination::From(Channel::kMail, who);
  std::vector<Account> ended;
  const auto is_named = [&](const Account& account, const Subscriber& known) {
    return (shard.empty() || account.shard == shard) &&
           (account.acct == name ||
            (mailbox && ((known.subscription && known.subscription->to.IsSameAs(*mailbox)) ||
                         (known.code && known.code->to.IsSameAs(*mailbox)))));
  };
  for (const Account& account : book.Where(is_named)) {
    book.EditKnown(account, now, [&](Subscriber& known) {
      // Who gets a stranger's code must not be able to end that stranger's subscription.
      const auto is_meant = [&](const auto& part) {
        return account.acct == name || part.to.IsSameAs(*mailbox);
      };
      const bool ends_code = known.code && is_meant(*known.code);
      const bool ends_subscription = known.subscription && is_meant(*known.subscription);
      if (ends_code || ends_subscription) ended.push_back(account);
      std::erase_if(known.farewells, is_meant);
      if (ends_code) known.code.reset();
      if (!ends_subscription) return;
      known.subscription.reset();
      known.refusal.clear();
      known.remark = {"The staff have stopped the sending of your warnings."};
    });
  }
  return ended;
}

}  // namespace shardwire::notify
