// shardwire doctor: what would stop the sidecar, and the next step for each. It changes nothing,
// and works with the sidecar running or not.
#include <filesystem>
#include <iostream>
#include <memory>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "base/units.h"
#include "catalog/catalog.h"
#include "cli/command.h"
#include "cli/remote.h"
#include "cli/settings_flags.h"
#include "cli/status_text.h"
#include "control/prober.h"
#include "link/server.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/folder_lock.h"
#include "os/process.h"
#include "outputs/kafka/delivery.h"
#include "outputs/kafka/inspect.h"
#include "outputs/webhook/target.h"
#include "pipeline/ways.h"
#include "store/format.h"
#include "store/reader.h"
#include "transfer/web_client.h"

namespace shardwire::cli {
namespace {

namespace fs = std::filesystem;

class Checklist {
 public:
  static void Pass(const char* subject, const std::string& words) { Print("ok", subject, words); }
  static void Note(const char* subject, const std::string& words) { Print("note", subject, words); }
  void Fail(const char* subject, const std::string& words, const std::string& next_step) {
    failed_ = true;
    Print("FAIL", subject, words);
    Print("", "", "next: " + next_step);
  }
  // Returns whether it is ok.
  bool Expect(const char* subject, const absl::Status& status, const std::string& next_step) {
    if (!status.ok()) Fail(subject, Cat(status.message()), next_step);
    return status.ok();
  }
  bool failed() const { return failed_; }

 private:
  static void Print(const char* mark, const char* subject, const std::string& words) {
    std::cout << absl::StrFormat("%-4s  %-11s  %s", mark, subject, Printable(words)) << std::endl;
  }

  bool failed_ = false;
};

void CheckFolder(const config::Settings& settings, Checklist& list) {
  constexpr const char* kSubject = "data folder";
  std::error_code error;
  fs::path existing = fs::absolute(settings.data_dir, error);
  while (!fs::exists(existing, error) && existing.has_relative_path())
    existing = existing.parent_path();
  if (!IsWritableFolder(existing.string())) {
    return list.Fail(kSubject,
                     Cat(existing.string(), " is not a folder that this user can write to"),
                     "run this as the sidecar's user, or choose another with --data-dir");
  }
  const bool has_journal = fs::exists(store::JournalPath(settings.data_dir), error);
  if (has_journal &&
      !list.Expect(kSubject, store::Reader::Open(settings.data_dir).status(),
                   "stop the sidecar, and run `shardwire store repair` or `store restore`")) {
    return;
  }
  const std::uintmax_t free = fs::space(existing, error).available;
  const std::string words =
      Cat(settings.data_dir, has_journal ? " holds a journal; " : " has no journal yet; ",
          FormatSize(free), " free");
  if (free < 64 * kMiB)
    return list.Fail(kSubject, words, "free some room, or lower journal.max_size");
  Checklist::Pass(kSubject, words);
}

class Deaf final : public link::Receiver {
  void OnLine(const link::Peer& /*peer*/, const link::Line& /*line*/) override {}
  void OnEnd(const link::Peer& /*peer*/) override {}
  bool HasRoom() const override { return false; }
};

void CheckItCanStart(const config::Settings& settings, Checklist& list) {
  for (const api::Access access : {api::Access::kRead, api::Access::kAdmin}) {
    const absl::Status token = api::FindToken(access, settings.data_dir).status();
    if (absl::IsInvalidArgument(token)) list.Expect("token", token, "correct or remove it");
  }
  if (std::error_code error; fs::is_directory(settings.data_dir, error)) {
    list.Expect("data folder", FolderLock::Take(settings.data_dir).status(),
                "to check a running sidecar, give its --config or --http");
  }
  Deaf deaf;
  std::vector<std::unique_ptr<link::Server>> held;  // So that two settings cannot share a port.
  const auto check = [&](const char* subject, const Address& address, const std::string& zmq,
                         const char* key) {
    auto server = link::Server::Listen(address, zmq, deaf);
    const std::string where = zmq.empty() ? address.ToString() : zmq;
    if (server.ok()) {
      held.push_back(*std::move(server));
      return Checklist::Pass(subject, where + " is free");
    }
    list.Fail(subject, where + " is in use, or is not an address of this machine",
              Cat("stop what holds it (`netstat -ano` on Windows or `ss -ltnp` on Linux shows it), "
                  "or change ",
                  key));
  };
  check("link port", settings.link.listen, "", "link.listen");
  if (!settings.link.zmq.empty())
    check("zmq port", {"127.0.0.1", 0}, settings.link.zmq, "link.zmq");
  check("http port", settings.http_listen, "", "http.listen");
}

void CheckWebhookSettings(const config::Settings& settings, const catalog::Catalog& catalog,
                          Checklist& list) {
  for (const auto& [name, table] : settings.webhooks) {
    const auto target = webhook::Target::From(name, table);
    if (!list.Expect("webhook", target.status(), Cat("correct that under [webhooks.", name, "]")))
      continue;
    Checklist::Pass("webhook", Cat(name, ": its settings are valid"));
    for (const std::string& caution : target->Cautions(catalog.overlay()))
      Checklist::Note("webhook", Cat(name, ": ", caution));
  }
}

void CheckWays(const config::Settings& settings, Checklist& list) {
  PrepareToServe();
  for (const notify::Channel channel : notify::kChannels) {
    const auto way = pipeline::WayFor(channel, settings);
    if (!list.Expect(NameOf(channel), way.status(),
                     Cat("correct that under [", NameOf(channel), "]")) ||
        *way == nullptr)
      continue;
    const owed::Receipt receipt = (*way)->SendAndWait({}, Now());
    if (receipt.verdict == owed::Receipt::Verdict::kDelivered) {
      Checklist::Pass(NameOf(channel),
                      "the login works; `shardwire notify test` sends a whole message");
    } else {
      list.Fail(NameOf(channel), receipt.why,
                receipt.cure.empty() ? (*way)->Terms().cure : receipt.cure);
    }
  }
}

void CheckOutput(const Fields& output, Checklist& list) {
  const std::string kind(output.Text("kind"));
  const std::string words = DescribeOutput(output);
  if (output.Has("trouble")) {
    list.Fail(kind.c_str(), words, Cat(output.Text("cure")));
  } else if (output.Integer("stillAside") > 0) {
    list.Fail(kind.c_str(), words,
              "find that id in the receiver's log; it is tried again by itself");
  } else {
    Checklist::Pass(kind.c_str(), words);
  }
  for (const std::string& warning : WarningsOf(output))
    list.Fail("topic", warning, "put that right; the other topics go on meanwhile");
}

// Returns the brokers that it feeds.
std::string CheckRunning(const config::Settings& settings, Checklist& list) {
  const auto text = AskSidecar(settings, api::Access::kRead, {.target = "/v1/status"});
  simdjson::dom::parser parser;
  const absl::StatusOr<Fields> status = text.ok() ? ParseAnswer(*text, parser) : text.status();
  if (!list.Expect(
          "ports",
          Within(Cat("a sidecar holds ", settings.http_listen.ToString(), ", but cannot be asked"),
                 status.status()),
          "give that sidecar's --data-dir, or change link.listen and http.listen for a second "
          "one")) {
    return "";
  }
  Checklist::Pass("http port",
                  Cat("held by the sidecar that is running at ", settings.http_listen.ToString()));
  if (const auto why = status->Object("journal").String("pausedFor")) {
    list.Fail("intake", Cat("paused: ", *why),
              "free some disk, or mend delivery to Kafka; it resumes by itself");
  }
  if (status->Object("journal").Bool("erasureUnfinished").value_or(false)) {
    list.Fail("journal", "an erasure was interrupted, so events still name the account",
              "run `shardwire account erase` again");
  }
  if (const auto loss = status->Object("journal").String("loss")) {
    Checklist::Note("journal", Cat(*loss));
  }
  if (const auto refused = status->Object("counters").Integer("eventsRefused"); refused > 0) {
    list.Fail("delivery", Cat("events that Kafka has refused since the start: ", *refused),
              "mend what `shardwire rejected list` names, and run `shardwire republish`");
  }
  for (const simdjson::dom::element output : status->Items("outputs"))
    CheckOutput(Fields(output), list);
  for (const auto& [way, words] : StrandedSubscribers(*status)) Checklist::Note(way.c_str(), words);
  const Fields probe = status->Object("probe");
  if (probe.Text("state") == "unconfirmed" || probe.Text("state") == "not-ours") {
    list.Fail("probe", DescribeProbe(probe), "check that, and then run `shardwire probe`");
  } else {
    (probe.Text("state") == "armed" ? Checklist::Pass : Checklist::Note)("probe",
                                                                         DescribeProbe(probe));
  }
  const std::vector<Fields> shards = ShardsOf(*status);
  if (shards.empty())
    Checklist::Note("shard",
                    "none has connected; run `shardwire setup` on its folder, and restart it");
  for (const Fields& shard : shards) {
    if (shard.Bool("down").value_or(false)) {
      list.Fail("shard", DescribeShard(shard),
                "start the shard, and read the Shardwire lines on its console; if it is gone for "
                "good, run `shardwire shard forget`");
    } else {
      const bool doubtful = shard.Text("link") == "disconnected" || shard.Integer("dropped") > 0 ||
                            !shard.Items("rejected").empty();
      (doubtful ? Checklist::Note : Checklist::Pass)("shard", DescribeShard(shard));
    }
    if (shard.Has("wordsProblem"))
      Checklist::Note("market", Cat(shard.Text("name"), ": ", shard.Text("wordsProblem")));
    if (shard.Integer("heldNews") > 0) Checklist::Note("news", DescribeHeldNews(shard));
  }
  return std::string(status->Object("kafka").Text("brokers"));
}

void CheckTopic(const kafka::Options& options, const kafka::Topic& topic,
                const kafka::FoundTopic* found, std::int64_t in_use, Checklist& list) {
  const std::string name = options.FullName(topic.name);
  if (found == nullptr && options.create_topics)
    return Checklist::Note("topic", name + " is missing; the sidecar creates it if it may");
  if (found == nullptr) {
    return list.Fail("topic", name + " is missing, or hidden from this client",
                     Cat("create it", topic.compacted ? " with cleanup.policy=compact" : "",
                         " and grant Write on it, or set kafka.create_topics = true"));
  }
  if (found->leaderless_partitions > 0)
    return list.Fail("topic", name + " has a partition with no leader",
                     "start the broker that holds it");
  if (found->compacted == false) {
    return list.Fail("topic",
                     name + " is not compacted, so it will lose state that has not changed",
                     "set its cleanup.policy to compact alone");
  }
  const std::string move =
      Cat("stop the sidecar, delete the topic, and create it again with cleanup.policy=compact, or "
          "let the sidecar do so with kafka.partitions = ",
          found->partitions, "; the sidecar fills it at its next start");
  if (found->has_split_key)
    return list.Fail("topic", name + " has a key in two partitions, which misleads consumers",
                     move);
  if (in_use > 0 && in_use < found->partitions) {
    Checklist::Note("topic", Cat(name, " keeps its keys in ", in_use, " of its ", found->partitions,
                                 " partitions; to use all, ", move));
  }
  if (!found->readable.ok()) {
    Checklist::Note("topic", Cat(found->readable.message(), ", to clean it after a restore"));
  }
  Checklist::Pass("topic", name);
}

std::map<std::string, std::int64_t> PartitionsInUse(const config::Settings& settings) {
  std::map<std::string, std::int64_t> counts;
  absl::StatusOr<store::Reader> reader = store::Reader::Open(settings.data_dir);
  if (!reader.ok()) return counts;
  store::OutputCursors cursors = reader->Cursors().value_or(store::OutputCursors());
  for (const kafka::Remembered& one : kafka::ReadMemo(cursors[kafka::kOutputName].memo)) {
    if (one.prefix == settings.kafka.topic_prefix) counts[one.topic] = one.partitions;
  }
  return counts;
}

void CheckKafka(const config::Settings& settings, const catalog::Catalog& catalog,
                Checklist& list) {
  if (settings.kafka.brokers.empty())
    return Checklist::Pass("broker", "none is set; events are served over HTTP");
  const auto options = kafka::OptionsFrom(settings.kafka, catalog.overlay(), 0);
  if (!list.Expect("broker", options.status(), "correct that under [kafka.properties]")) return;
  for (const std::string& caution : kafka::Cautions(*options)) Checklist::Note("broker", caution);
  const auto found = kafka::InspectTopics(*options);
  if (!list.Expect("broker", found.status(),
                   "start the broker, or correct kafka.brokers and kafka.properties"))
    return;
  Checklist::Pass("broker", settings.kafka.brokers + " answers");
  std::map<std::string, std::int64_t> in_use = PartitionsInUse(settings);
  for (const kafka::Topic& topic : options->topics) {
    const auto one = found->find(topic.name);
    CheckTopic(*options, topic, one == found->end() ? nullptr : &one->second, in_use[topic.name],
               list);
  }
}

absl::StatusOr<Outcome> Examine(const SettingsFlags& flags) {
  Checklist list;
  const auto settings = flags.Load();
  const auto catalog = settings.ok() ? catalog::Catalog::Load(*settings) : settings.status();
  if (!list.Expect("settings", catalog.status(),
                   "correct that; `shardwire init -` lists every setting")) {
    return Invalid("nothing else can be checked with these settings");
  }
  if (list.Expect("settings", link::TokenFor(settings->link.listen, settings->link.zmq).status(),
                  "set the token, or listen on 127.0.0.1")) {
    Checklist::Pass("settings", Cat("they load, with protocol ", catalog->overlay().protocol));
  }
  for (const std::string& warning : catalog->remarks().Warnings())
    list.Fail("overlay", warning, "correct that file, and start the sidecar again");
  if (const std::string note = catalog->remarks().Note(); !note.empty())
    Checklist::Note("overlay", note);
  list.Expect("probe", control::ProbePassword(*settings).status(), "correct that under [probe]");
  CheckWebhookSettings(*settings, *catalog, list);
  CheckWays(*settings, list);
  CheckFolder(*settings, list);
  const auto health =
      transfer::WebClient::Ask(settings->http_listen, {"/healthz"}, std::chrono::seconds(2));
  const bool running = health.ok() && health->status == 200;
  if (!running) CheckItCanStart(*settings, list);
  const std::string fed = running ? CheckRunning(*settings, list) : "";
  if (!fed.empty() && settings->kafka.brokers.empty()) {
    Checklist::Note("broker",
                    Cat("the sidecar feeds ", fed, "; give its --config to check the topics"));
  } else {
    CheckKafka(*settings, *catalog, list);
  }
  return list.failed() ? Outcome::kFindings : Outcome::kFine;
}

}  // namespace

Command DoctorCommand() {
  const auto flags = std::make_shared<SettingsFlags>();
  Command command{
      .name = "doctor",
      .summary = "Check the settings, data folder, ports, Kafka, webhooks, mail and Discord.",
      .run = [flags] { return Examine(*flags); }};
  flags->AddTo(command, {"--data-dir", "--listen", "--zmq", "--shard", "--http", "--brokers",
                         "--topic-prefix", "--overlay"});
  return command;
}

}  // namespace shardwire::cli
