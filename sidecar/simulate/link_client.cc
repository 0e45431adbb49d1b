#include "simulate/link_client.h"

#include <thread>

#include "base/log.h"
#include "base/status.h"
#include "event/own_kinds.h"
#include "json/fields.h"

namespace shardwire::simulate {
namespace {

constexpr Millis kRedialPause(250);
constexpr Millis kPatience(5000);

}  // namespace

void LinkClient::Send(std::string_view frame) {
  unacked_.push_back(Numbered(frame, sent() + 1));
  if (welcomed_) socket_->Queue(unacked_.back());
}

void LinkClient::Ask(std::string_view acct, const std::vector<std::string>& words) {
  std::string ask;
  JsonWriter json(ask);
  json.BeginObject().Field("kind", kLinkAsk).Field("id", ++asks_).Field("acct", acct);
  json.Field("acctCreated", kAccountsCreated).Field("greeting", words.empty()).BeginArray("words");
  for (const std::string& word : words) json.Value(word);
  json.EndArray().EndObject();
  if (welcomed_) socket_->Queue(ask);
}

absl::Status LinkClient::Pump(Instant shard_time, Millis wait) {
  if (!socket_) {
    if (Clock::now() < dialled_ + kRedialPause) {
      std::this_thread::sleep_for(wait);
      return absl::OkStatus();
    }
    dialled_ = Clock::now();
    auto socket = Socket::Dial(address_);
    if (!socket.ok()) return Lost(socket.status());
    socket_ = std::make_unique<LineSocket>(*std::move(socket));
    std::string hello;
    JsonWriter json(hello);
    options_.Write(json.ContinueObject(Hello(identity_, shard_time)));
    json.EndObject();
    socket_->Queue(hello);
  }
  const auto lines = socket_->Exchange(wait);
  if (!lines.ok()) return Lost(lines.status());
  for (const std::string& line : *lines)
    SW_TRY(Within(address_.ToString(), Hear(line, shard_time)));
  if (!welcomed_ && Clock::now() > dialled_ + kPatience) return Lost(Failure("no welcome came"));
  return absl::OkStatus();
}

absl::Status LinkClient::Hear(const std::string& line, Instant shard_time) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (parser.parse(line).get(root) != simdjson::SUCCESS) {
    return Failure("the answer is not JSON; is this the sidecar's --listen address?");
  }
  const Fields reply(root);
  const std::string_view kind = reply.Text("kind");
  if (kind == "link.refused") {
    return Failure("the sidecar refused the link (", Printable(reply.Text("code")),
                   "): ", Printable(reply.Text("message")));
  }
  if (kind == "link.ack") return Release(reply.Integer("seq").value_or(0));
  if (kind == "link.answer") {
    answer_.emplace();
    for (const simdjson::dom::element said : reply.Items("lines"))
      answer_->emplace_back(said.get_string().value());
  }
  if (kind == "options.set" || kind == "options.save") {
    if (options_.Apply(reply.Object("options"))) ++switchings_;
    Send(MakeFrame("server.options", shard_time,
                   [this](JsonWriter& json) { options_.Write(json); }));
  }
  if (kind == "link.welcome" && !welcomed_) {
    SW_TRY(Release(reply.Integer("ack").value_or(0)));
    if (welcomes_++ > 0) log::Info("the link is back; resending ", unacked_.size(), " frames");
    welcomed_ = true;
    for (const std::string& frame : unacked_) socket_->Queue(frame);
  }
  return absl::OkStatus();
}

absl::Status LinkClient::Release(std::int64_t seq) {
  if (seq > sent()) return Failure("the sidecar acked frame ", seq, ", which was never sent");
  for (; acked_ < seq; ++acked_) unacked_.pop_front();
  return absl::OkStatus();
}

absl::Status LinkClient::Lost(const absl::Status& cause) {
  if (welcomed_) log::Warning("lost the link: ", cause.message(), "; reconnecting");
  socket_.reset();
  welcomed_ = false;
  if (welcomes_ > 0 || Clock::now() < started_ + kPatience) return absl::OkStatus();
  return Failure("no sidecar answers at ", address_.ToString(), ": ", cause.message());
}

}  // namespace shardwire::simulate
