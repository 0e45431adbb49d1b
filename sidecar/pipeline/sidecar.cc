// Joins the parts: link, intake and store on the calling thread; Kafka and HTTP on their own.
#include "pipeline/sidecar.h"

#include "base/secret.h"
#include "base/status.h"
#include "http/routes.h"
#include "pipeline/http_backend.h"
#include "pipeline/intake_loop.h"

namespace shardwire::pipeline {
namespace {

absl::Status CheckExposure(const config::Settings::Link& link, const std::string& token) {
  const bool zmq_exposed = !link.zmq.empty() && !link::IsLocalEndpoint(link.zmq);
  if (!token.empty() || (link.listen.IsLoopback() && !zmq_exposed)) return absl::OkStatus();
  return Invalid(zmq_exposed ? link.zmq : link.listen.ToString(),
                 " is not a loopback address, so anyone who reaches it could speak for a shard; ",
                 "set SHARDWIRE_LINK_TOKEN, and give the emitter the same token");
}

kafka::Options KafkaOptions(const config::Settings::Kafka& settings, const Catalog& catalog) {
  kafka::Options options{.brokers = settings.brokers,
                         .topic_prefix = settings.topic_prefix,
                         .create_topics = settings.create_topics,
                         .partitions = settings.partitions,
                         .replicas = settings.replicas,
                         .properties = settings.properties};
  for (const auto& [name, spec] : catalog.overlay().topics) {
    options.topics.push_back({name, spec.compacted});
  }
  return options;
}

absl::StatusOr<std::unique_ptr<Delivery>> StartDelivery(const config::Settings& settings,
                                                        const Catalog& catalog,
                                                        const store::Journal& journal) {
  if (settings.kafka.brokers.empty()) {
    if (journal.delivered() > 0) {
      log::Warning(
          "this folder has fed Kafka, but no broker is set: retention will not wait for it");
    }
    return nullptr;
  }
  SW_ASSIGN(store::Reader reader, store::Reader::Open(settings.data_dir));
  return Delivery::Start(KafkaOptions(settings.kafka, catalog), std::move(reader),
                         std::max(journal.delivered(), journal.trimmed()), journal.last().position);
}

}  // namespace

absl::Status RunSidecar(const config::Settings& settings,
                        absl::FunctionRef<bool()> stop_requested) {
  const std::string link_token = FromEnvironment("SHARDWIRE_LINK_TOKEN");
  SW_TRY(CheckExposure(settings.link, link_token));
  SW_ASSIGN(const Catalog catalog, Catalog::Load(settings.overlay));

  SW_ASSIGN(const auto journal, store::Journal::Open(settings.data_dir, RandomNumber()));
  SW_ASSIGN(const std::vector<LinkMark> marks, journal->ReadMarks());
  SW_ASSIGN(http::Tokens tokens, http::LoadOrMakeTokens(settings.data_dir));
  SW_ASSIGN(const auto delivery, StartDelivery(settings, catalog, *journal));

  IntakeLoop loop(catalog, {.plain_shard = settings.link.shard, .link_token = link_token}, marks,
                  *journal, settings.journal, delivery.get());
  SW_ASSIGN(const auto link,
            link::Server::Listen(settings.link.listen, settings.link.zmq, loop.receiver()));

  SW_ASSIGN(store::Reader reader, store::Reader::Open(settings.data_dir));
  HttpBackend backend(std::move(reader), catalog, loop.pause_reason(), delivery.get());
  SW_ASSIGN(const auto http, http::Server::Start(settings.http_listen,
                                                 http::MakeRoutes(backend, std::move(tokens))));

  log::Info("link listening on ", link->tcp_address().ToString());
  if (!settings.link.zmq.empty()) log::Info("zmq listening on ", link->zmq_endpoint());
  log::Info("http listening on ", http->address().ToString());
  log::Info("ready");
  while (!stop_requested()) SW_TRY(loop.Turn(*link));
  log::Info("stopping");
  return loop.Finish(*link);
}

}  // namespace shardwire::pipeline
