#include "outputs/discord/bot.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/limits.h"
#include "base/status.h"
#include "config/secret_value.h"
#include "os/clock.h"
#include "outputs/discord/manners.h"
#include "transfer/url.h"

namespace shardwire::discord {
namespace {

using Receipt = owed::Receipt;

constexpr std::int64_t kUnknownServer = 10'004;
constexpr std::int64_t kOpensTooFast = 40'003;
constexpr std::int64_t kTakesNoMessages = 50'007;
// A bot that was thrown out of the server gets this for everybody, so it ends no subscription.
constexpr std::int64_t kSharesNoServer = 50'278;
constexpr std::size_t kMostMembers = 1000;
// Discord allows 50 requests a second, and bans an address for 10,000 refusals in ten minutes.
constexpr Millis kBetweenRequests(22);
constexpr Millis kAfterRefusal(100);

bool IsSnowflake(std::string_view text) {
  return !text.empty() && text.size() <= 20 && std::ranges::all_of(text, absl::ascii_isdigit);
}

std::string ContentOf(const notify::Letter& letter, Instant now) {
  std::string opening;
  for (const absl::string_view line : absl::StrSplit(letter.opening, '\n', absl::SkipEmpty()))
    opening += Cat(opening.empty() ? "" : "\n", Plain(Std(line)));
  std::vector<std::string> items;
  items.reserve(letter.warnings.size());
  for (const notify::Warning& warning : letter.warnings)
    items.push_back(Plain(warning.text) + WhenOf(warning, now, LocalTime));
  return Listed(opening, items, letter.more, Plain(letter.closing));
}

// The search gives all whose user name or nickname begins so. Only a user name is unique.
std::vector<std::string> MembersCalled(const std::string& name, simdjson::dom::array members) {
  std::vector<std::string> by_nickname;
  const auto is_it = [wanted = LowerCase(name)](std::string_view one) {
    return LowerCase(one) == wanted;
  };
  for (const simdjson::dom::element element : members) {
    const Fields member(element);
    const Fields user = member.Object("user");
    if (user.Bool("bot").value_or(false) || !IsSnowflake(user.Text("id"))) continue;
    if (is_it(user.Text("username"))) return {Cat(user.Text("id"))};
    if (is_it(member.Text("nick")) || is_it(user.Text("global_name")))
      by_nickname.emplace_back(user.Text("id"));
  }
  // A list that is cut short may lack a namesake.
  if (members.size() >= kMostMembers) by_nickname.resize(2);
  return by_nickname;
}

Receipt Nobody(std::string why) {
  return {.verdict = Receipt::Verdict::kNobody, .why = std::move(why)};
}

Receipt JudgeRefusal(const transfer::WebReply& reply, bool is_search) {
  if (reply.status == 0) return Receipt::Unanswered(reply.was_sent, reply.failure);
  const std::int64_t error = ErrorIn(reply.body);
  if (error == kTakesNoMessages) {
    return Nobody(
        "that member takes no direct messages from this server; allow them in the server's privacy "
        "settings");
  }
  Receipt receipt{
      .verdict = Receipt::Verdict::kLater,
      .why = Cat("Discord answered ", reply.status, error == 0 ? "" : Cat(", error ", error))};
  if (reply.status == 401) {
    receipt.why = "Discord refused the bot's token";
    receipt.cure =
        "reset the token on Discord's developer portal, put it in discord.token, and "
        "restart the sidecar";
  } else if (reply.status == 429 || error == kOpensTooFast) {
    receipt.why += ", and wants us to slow down";
    receipt.cure = "wait; the rest goes out by itself, the most urgent first";
  } else if (error == kSharesNoServer) {
    receipt.why += ", since that player or the bot is no longer in the shard's Discord server";
    receipt.cure = "invite the bot again, or else `shardwire account unsubscribe` that player";
  } else if (is_search && (reply.status == 403 || error == kUnknownServer)) {
    receipt.why += ": the bot cannot see the members of that server";
    receipt.cure = "invite the bot to the server, and check that discord.server is its id";
  }
  if (reply.status == 401 || reply.status == 407 || reply.status == 429 || error == kOpensTooFast)
    receipt.fault = Receipt::Fault::kUnreachable;
  if (reply.status >= 500) receipt.fault = Receipt::Fault::kNoAnswer;
  return receipt;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Bot>> Bot::From(const config::Settings::Discord& settings) {
  const absl::StatusOr<std::string> given = config::ResolveWord(settings.token);
  SW_TRY(Within("discord.token", given.status()));
  const absl::string_view token = absl::StripPrefix(*given, "Bot ");
  if (token.empty() || !std::ranges::all_of(token, absl::ascii_isgraph))
    return Invalid("discord.token: must be the bot's token, which is one word");
  if (!IsSnowflake(settings.server)) {
    return Invalid(
        "discord.server: must be the server's id, which is a long number; turn on Developer Mode "
        "in Discord, right-click the server, and choose Copy Server ID");
  }
  const transfer::Url api(settings.api);
  if (!api.is_web() || (api.Part(CURLUPART_SCHEME) == "http" && !api.is_local()))
    return Invalid("discord.api: must be an address that starts with https://");
  return std::make_unique<Bot>(config::Settings::Discord{
      std::string(token), settings.server, std::string(absl::StripSuffix(settings.api, "/"))});
}

Bot::Bot(config::Settings::Discord settings)
    : settings_(std::move(settings)),
      client_("Discord", UserAgent(), std::chrono::seconds(15), 4 * kMiB) {}

owed::Terms Bot::Terms() const {
  return {.title = "discord",
          .address_hash = owed::HashOfAddress(Cat(settings_.api, " ", settings_.token)),
          .cure =
              "`shardwire notify test discord NAME` shows Discord's answer; all is tried again "
              "by itself"};
}

transfer::WebRequest Bot::NextRequest(const notify::Letter& letter, Instant now) const {
  const std::string login = "Authorization: Bot " + settings_.token;
  if (progress_->user.empty()) {
    transfer::Url url(Cat(settings_.api, "/guilds/", settings_.server,
                          "/members/search?limit=", letter.is_check() ? 1 : kMostMembers));
    url.Set(CURLUPART_QUERY, "query=" + (letter.is_check() ? "a" : letter.to.name),
            CURLU_APPENDQUERY | CURLU_URLENCODE);
    return {url.Part(CURLUPART_URL), {login}};
  }
  const std::vector<std::string> headers = {login, "Content-Type: application/json"};
  if (progress_->channel.empty()) {
    return {settings_.api + "/users/@me/channels", headers,
            Cat(R"({"recipient_id":")", progress_->user, "\"}")};
  }
  return {Cat(settings_.api, "/channels/", progress_->channel, "/messages"), headers,
          MessageBody(ContentOf(letter, now), letter.id)};
}

std::optional<Receipt> Bot::Take(const notify::Letter& letter, const transfer::WebReply& reply) {
  const bool is_search = progress_->user.empty();
  if (reply.status < 200 || reply.status >= 300) return JudgeRefusal(reply, is_search);
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  const bool is_json = parser.parse(reply.body).get(root) == simdjson::SUCCESS;
  if (!is_json || (is_search ? !root.is_array() : !IsSnowflake(Fields(root).Text("id"))))
    return Receipt::Unanswered(true, "what answers at discord.api is not Discord");
  if (letter.is_check() || !progress_->channel.empty()) return Receipt{.why = "Discord took it"};
  if (!is_search) {
    progress_->channel = Fields(root).Text("id");
    return std::nullopt;
  }
  const std::vector<std::string> members = MembersCalled(letter.to.name, root.get_array().value());
  if (members.size() != 1) {
    return Nobody(Cat(members.empty() ? "no member" : "more than one member",
                      " of the shard's Discord server has that name; join the server, and give "
                      "your user name"));
  }
  progress_->user = members.front();
  return std::nullopt;
}

std::optional<Receipt> Bot::Send(const notify::Letter& letter, Instant now) {
  if (!progress_) progress_ = {letter.to.id};
  if (!client_.under_way()) {
    SystemClock().Sleep(std::max(Millis(0), next_request_at_ - Uptime()));
    next_request_at_ = Uptime() + kBetweenRequests;
    client_.Begin(NextRequest(letter, now));
  }
  const std::optional<transfer::WebReply> reply = client_.Await();
  if (!reply) return std::nullopt;
  if (reply->status >= 400) next_request_at_ = Uptime() + kAfterRefusal;
  // Each route has a limit of its own, so a spent one holds up only the next letter.
  progress_->pause = std::max(progress_->pause, PauseAfter(*reply));
  std::optional<Receipt> receipt = Take(letter, *reply);
  if (!receipt) return std::nullopt;
  receipt->pause = progress_->pause;
  receipt->found = std::exchange(progress_, std::nullopt)->user;
  if (reply->status >= 300) receipt->answer = reply->body;
  return receipt;
}

}  // namespace shardwire::discord
