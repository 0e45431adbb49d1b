// Joins the parts: link, intake and store on the calling thread; outputs and HTTP on their own.
#include "pipeline/sidecar.h"

#include <future>

#include "absl/cleanup/cleanup.h"
#include "api/asyncapi.h"
#include "api/live_backend.h"
#include "api/routes.h"
#include "base/status.h"
#include "os/process.h"
#include "outputs/kafka/delivery.h"
#include "pipeline/core.h"

namespace shardwire::pipeline {
namespace {

absl::Status SaveOptions(control::OptionsDesk& options, intake::Loop& loop, link::Server& link) {
  constexpr std::chrono::seconds kPatience(2);
  options.SaveAll(Uptime());
  for (const Millis end = Uptime() + kPatience; options.AwaitsAnswer() && Uptime() < end;) {
    SW_TRY(loop.Turn(&link));
  }
  options.WarnOfUnsaved();
  return absl::OkStatus();
}

}  // namespace

absl::Status RunSidecar(const config::Settings& settings, absl::FunctionRef<bool()> stop_requested,
                        absl::FunctionRef<void(const Listening&)> on_ready, WayToPlayers mail) {
  SW_ASSIGN(const std::string link_token, link::TokenFor(settings.link.listen, settings.link.zmq));
  SW_ASSIGN(std::string probe_password, control::ProbePassword(settings));
  SW_ASSIGN(const auto core, Core::Open(settings, link_token, std::move(mail)));
  SW_ASSIGN(api::Tokens tokens, api::LoadOrMakeTokens(settings.data_dir));
  SW_ASSIGN(api::Documents documents, api::ContractDocuments(core->catalog, settings.kafka));

  intake::Loop& loop = *core->loop;
  control::OptionsDesk options(loop.sessions());
  control::Prober prober(settings, std::move(probe_password), loop.sessions());
  loop.AddListener(options);
  loop.AddListener(prober);
  SW_ASSIGN(const auto link,
            link::Server::Listen(settings.link.listen, settings.link.zmq, loop.receiver()));

  notify::Book& book = core->folder->book;
  book.WakeWith([&link] { link->Interrupt(); });
  const absl::Cleanup stop_waking = [&book] { book.WakeWith(nullptr); };
  api::Mailbox mailbox([&link] { link->Interrupt(); });
  api::LiveBackend backend(
      {settings, core->catalog, *core->folder, core->outputs, loop, options, prober, core->market},
      mailbox);
  // Visitors must leave descriptors for the shards' links and the journal.
  const auto share = [](std::size_t parts) {
    return http::ServerLimits{std::min(kMaxConnections, OpenFileLimit() / parts)};
  };
  SW_ASSIGN(const auto http,
            http::Server::Start(settings.http_listen,
                                api::MakeRoutes(backend, std::move(tokens), std::move(documents),
                                                settings.http_public),
                                share(2)));
  std::unique_ptr<http::Server> public_http;
  if (settings.http_public_listen) {
    SW_ASSIGN(public_http, http::Server::Start(*settings.http_public_listen,
                                               api::MakePublicRoutes(backend), share(4)));
    log::Info("public listening on ", public_http->address().ToString());
  }

  log::Info("link listening on ", link->tcp_address().ToString());
  if (!settings.link.zmq.empty()) log::Info("zmq listening on ", link->zmq_endpoint());
  log::Info("http listening on ", http->address().ToString());
  log::Info("ready");
  on_ready({link->tcp_address(), http->address()});
  const store::Journal& journal = *core->folder->journal;
  if (settings.kafka.brokers.empty() && journal.CursorOf(kafka::kOutputName).position > 0) {
    log::Warning("this folder has fed Kafka, but no broker is set: retention will not wait for it");
  }
  while (!stop_requested()) {
    const Cursor before = journal.last();
    SW_TRY(loop.Turn(link.get()));
    if (journal.last() != before) http->WakeStreams();
    if (mailbox.Serve()) link->Interrupt();  // A job may have left work for the next turn.
  }
  log::Info("stopping");
  SW_TRY(SaveOptions(options, loop, *link));
  return loop.Finish(link.get());
}

absl::Status ServeFolder(config::Settings settings, absl::FunctionRef<void(const Ask&)> client) {
  // These may not be the sidecar's settings, and with the rule off, known addresses would be wiped.
  settings.alerts.login_new_address = true;
  settings.market = false;
  settings.webhooks.clear();  // Their cursors stay, and the sidecar posts what happens here.
  settings.mail = {};
  settings.discord = {};
  SW_ASSIGN(const auto core, Core::Open(settings));
  intake::Loop& loop = *core->loop;
  control::OptionsDesk options(loop.sessions());
  control::Prober prober(settings, "", loop.sessions());
  api::Mailbox mailbox([] {});
  api::LiveBackend backend(
      {settings, core->catalog, *core->folder, core->outputs, loop, options, prober, core->market},
      mailbox);
  const http::Handler routes = api::MakeRoutes(backend, {.admin = "own"});
  Shared<absl::Status> failure;
  const Ask ask = [&](http::Request request) -> absl::StatusOr<http::Response> {
    SW_TRY(failure.Get());
    request.authorization = "Bearer own";
    http::Response response = routes(request);
    return response.later ? response.later().value() : response;
  };
  std::future<void> asking = std::async(std::launch::async, [&] { client(ask); });
  while (asking.wait_for(Millis(0)) != std::future_status::ready) {
    failure.Exchange(loop.Turn(nullptr)).IgnoreError();
    SW_TRY(failure.Get());
    mailbox.Serve();
  }
  return loop.Finish(nullptr);
}

}  // namespace shardwire::pipeline
