// The least that each step can cost, and the sidecar's own parse and validation beside it.
//
//   bench_floor parse|validate CORPUS
//   bench_floor append CORPUS FILE
//   bench_floor produce CORPUS BROKERS TOPIC     These print the CPU a frame, in microseconds.
//   bench_floor relay FILE BROKERS TOPIC         Syncs and produces each line of standard input.
#include <fcntl.h>
#include <unistd.h>

#include <ctime>
#include <iostream>

#include "absl/strings/str_split.h"
#include "base/status.h"
#include "intake/frame_reader.h"
#include "link/framer.h"
#include "os/file.h"
#include "outputs/kafka/handles.h"

namespace shardwire {
namespace {

using Lines = std::vector<std::string_view>;

class BareProducer {
 public:
  BareProducer(const std::string& brokers, const std::string& topic, const char* linger_ms) {
    rd_kafka_conf_t* conf = rd_kafka_conf_new();
    const auto set = [conf](const char* name, const char* value) {
      SW_ASSERT(rd_kafka_conf_set(conf, name, value, nullptr, 0) == RD_KAFKA_CONF_OK);
    };
    set("bootstrap.servers", brokers.c_str());
    set("enable.idempotence", "true");
    set("socket.nagle.disable", "true");
    set("linger.ms", linger_ms);
    client_.reset(rd_kafka_new(RD_KAFKA_PRODUCER, conf, nullptr, 0));
    topic_.reset(rd_kafka_topic_new(client_.get(), topic.c_str(), nullptr));
  }
  ~BareProducer() {
    SW_ASSERT(rd_kafka_flush(client_.get(), 120'000) == RD_KAFKA_RESP_ERR_NO_ERROR);
  }

  void Send(std::string_view line) {
    while (rd_kafka_produce(topic_.get(), RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY,
                            const_cast<char*>(line.data()), line.size(), nullptr, 0,
                            nullptr) != 0) {
      SW_ASSERT(rd_kafka_last_error() == RD_KAFKA_RESP_ERR__QUEUE_FULL);
      rd_kafka_poll(client_.get(), 10);
    }
  }

 private:
  kafka::Client client_;
  kafka::TopicHandle topic_;
};

void AppendSynced(int file, std::string_view bytes) {
  SW_ASSERT(write(file, bytes.data(), bytes.size()) == std::ssize(bytes) && fdatasync(file) == 0);
}

int Create(const std::string& path) {
  return open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
}

void Parse(const Lines& lines) {
  simdjson::dom::parser parser;
  for (const std::string_view line : lines) {
    SW_ASSERT(parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false).error() ==
              simdjson::SUCCESS);
  }
}

void Validate(const Lines& lines) {
  const catalog::Catalog catalog = catalog::Catalog::Load({}).value();
  intake::FrameReader reader(catalog, schema::UnknownFields::kIgnore);
  std::size_t invalid = 0;
  for (const std::string_view line : lines) {
    Problems problems;
    reader.Read({.text = line, .slack = simdjson::SIMDJSON_PADDING}, catalog.overlay().protocol,
                problems);
    invalid += problems.empty() ? 0 : 1;
  }
  std::cout << invalid << ' ';
}

void Relay(const std::vector<std::string>& words) {
  const int file = Create(words.at(2));
  BareProducer producer(words.at(3), words.at(4), "0");
  link::Framer framer;
  SW_ASSERT(ReadChunks("-", [&](std::string_view chunk) {
              AppendSynced(file, chunk);
              framer.Feed(chunk, [&](const link::Line& line) { producer.Send(line.text); });
              return true;
            }).ok());
}

void Measure(const std::vector<std::string>& words) {
  std::string corpus = ReadTextFile(words.at(2), /*max_mib=*/4096).value();
  corpus.reserve(corpus.size() + simdjson::SIMDJSON_PADDING);
  Lines lines;
  for (const absl::string_view line : absl::StrSplit(corpus, '\n', absl::SkipEmpty()))
    lines.push_back(Std(line));

  const std::clock_t started = std::clock();
  if (words[1] == "parse") {
    Parse(lines);
  } else if (words[1] == "validate") {
    Validate(lines);
  } else if (words[1] == "append") {
    const int file = Create(words.at(3));
    for (std::size_t at = 0; at < corpus.size(); at += kMiB)
      AppendSynced(file, std::string_view(corpus).substr(at, kMiB));
  } else {
    BareProducer producer(words.at(3), words.at(4), "5");
    for (const std::string_view line : lines) producer.Send(line);
  }
  std::cout << static_cast<double>(std::clock() - started) / static_cast<double>(lines.size())
            << '\n';
}

}  // namespace
}  // namespace shardwire

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  (words.at(1) == "relay" ? shardwire::Relay : shardwire::Measure)(words);
}
