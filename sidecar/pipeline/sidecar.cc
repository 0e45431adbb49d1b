// Joins the parts: link, intake and store on the calling thread; Kafka and HTTP on their own.
#include "pipeline/sidecar.h"

#include "base/status.h"
#include "http/routes.h"
#include "pipeline/asyncapi.h"
#include "pipeline/http_backend.h"
#include "pipeline/intake_loop.h"

namespace shardwire::pipeline {

absl::Status RunSidecar(const config::Settings& settings,
                        absl::FunctionRef<bool()> stop_requested) {
  SW_ASSIGN(const std::string link_token, link::TokenFor(settings.link.listen, settings.link.zmq));
  SW_ASSIGN(const auto core, Core::Open(settings));
  SW_ASSIGN(http::Tokens tokens, http::LoadOrMakeTokens(settings.data_dir));
  SW_ASSIGN(http::Documents documents, ContractDocuments(core->catalog, settings.kafka));

  IntakeLoop loop(*core, link_token);
  SW_ASSIGN(const auto link,
            link::Server::Listen(settings.link.listen, settings.link.zmq, loop.receiver()));
  Mailbox mailbox([&link] { link->Interrupt(); });

  SW_ASSIGN(store::Reader reader, store::Reader::Open(settings.data_dir));
  HttpBackend backend(std::move(reader), *core, loop, mailbox);
  SW_ASSIGN(const auto http,
            http::Server::Start(settings.http_listen, http::MakeRoutes(backend, std::move(tokens),
                                                                       std::move(documents))));

  log::Info("link listening on ", link->tcp_address().ToString());
  if (!settings.link.zmq.empty()) log::Info("zmq listening on ", link->zmq_endpoint());
  log::Info("http listening on ", http->address().ToString());
  log::Info("ready");
  while (!stop_requested()) {
    const Cursor before = core->journal->last();
    SW_TRY(loop.Turn(link.get()));
    if (core->journal->last() != before) http->WakeStreams();
    mailbox.Serve();
  }
  log::Info("stopping");
  return loop.Finish(link.get());
}

}  // namespace shardwire::pipeline
