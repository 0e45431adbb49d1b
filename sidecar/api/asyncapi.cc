#include "api/asyncapi.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "api/embedded_schema.h"
#include "base/built_in.h"
#include "base/status.h"
#include "event/own_kinds.h"
#include "json/edit.h"
#include "json/writer.h"
#include "schema/compiler.h"
#include "schema/uri.h"

namespace shardwire::api {
namespace {

using Kafka = config::Settings::Kafka;

constexpr std::string_view kEnvelopePath = "schemas/envelope/event.json";
constexpr std::string_view kBindingVersion = "0.5.0";

// One kind, in one protocol.
struct Message {
  std::string_view kind;
  int protocol = 0;
  std::string_view schema;
  std::string_view topic;  // Empty for a reply on the link.
  std::string key;         // In words.
  bool tombstone = false;

  std::string Name() const { return Cat("v", protocol, ".", kind); }
  std::string Type() const { return TypeName(protocol == kOwnProtocol ? Cat(kind) : Name()); }
  std::string Urn() const { return Cat("urn:shardwire:v", protocol, ":", kind); }
};

constexpr std::string_view kAnyKey = "`<shard>/<subject>`, or `<shard>` where there is no subject.";

std::vector<Message> ListMessages(const config::Overlay& overlay) {
  std::vector<Message> messages;
  for (const auto& [kind, spec] : overlay.kinds) {
    const std::string key = spec.key.empty()
                                ? "`<shard>`."
                                : Cat(kAnyKey, " The subject is made from `", spec.key, "`.");
    for (const auto& [protocol, file] : spec.schemas)
      messages.push_back({kind, protocol, file.text, spec.topic, key, spec.tombstone});
  }
  for (const OwnKind& kind : kOwnKinds) {
    if (const auto schema = FindBuiltIn(SchemaPathOf(kind)))
      messages.push_back({kind.name, kOwnProtocol, *schema, kind.topic, Cat(kAnyKey)});
  }
  return messages;
}

std::string Ref(std::string_view pointer) {
  return Cat(R"({"$ref":)", JsonString(Cat("#", pointer)), "}");
}

std::string SchemaRef(std::string_view name) { return Ref(Cat("/components/schemas/", name)); }

void WriteServers(JsonWriter& json, const Kafka& kafka) {
  const auto security = kafka.properties.find("security.protocol");
  const bool secure =
      security != kafka.properties.end() && absl::EndsWithIgnoreCase(security->second, "ssl");
  json.BeginObject("servers");
  int count = 0;
  for (const absl::string_view broker :
       absl::StrSplit(kafka.brokers, absl::ByAnyChar(", "), absl::SkipEmpty())) {
    json.BeginObject(Cat("broker", ++count))
        .Field("host", Std(broker.substr(broker.rfind('/') + 1)))  // Less any "SSL://".
        .Field("protocol", secure ? "kafka-secure" : "kafka")
        .EndObject();
  }
  json.EndObject();
}

std::vector<std::string> MessageNames(std::string_view topic,
                                      const std::vector<Message>& messages) {
  std::vector<std::string> names;
  bool tombstones = false;
  for (const Message& message : messages) {
    if (message.topic != topic) continue;
    names.push_back(message.Name());
    tombstones = tombstones || message.tombstone;
  }
  if (tombstones) names.emplace_back("tombstone");
  if (topic == kUnknownKindTopic) names.emplace_back("unknown");
  return names;
}

void WriteChannel(JsonWriter& json, const std::string& topic, bool compacted, const Kafka& kafka,
                  const std::vector<Message>& messages) {
  const std::string address = Cat(kafka.topic_prefix, ".", topic);
  json.Key(topic).BeginObject().Field("address", address).BeginObject("messages");
  for (const std::string& name : MessageNames(topic, messages))
    json.Key(name).Raw(Ref("/components/messages/" + name));
  json.EndObject().BeginObject("bindings").BeginObject("kafka");
  json.Field("topic", address).Field("partitions", kafka.partitions);
  if (kafka.replicas > 0) json.Field("replicas", kafka.replicas);
  json.BeginObject("topicConfiguration").BeginArray("cleanup.policy");
  json.Value(compacted ? "compact" : "delete").EndArray().EndObject();
  json.Field("bindingVersion", kBindingVersion).EndObject().EndObject().EndObject();
}

void WriteKey(JsonWriter& json, std::string_view description) {
  json.BeginObject("bindings").BeginObject("kafka").BeginObject("key");
  json.Field("type", "string").Field("description", description).EndObject();
  json.Field("bindingVersion", kBindingVersion).EndObject().EndObject();
}

void WriteEvent(JsonWriter& json, std::string_view name, std::string_view key) {
  json.OwnKey("headers").Raw(SchemaRef("headers"));
  json.OwnKey("payload").Raw(SchemaRef(Cat("event.", name)));
  WriteKey(json, key);
}

void WriteMessages(JsonWriter& json, const std::vector<Message>& messages) {
  json.BeginObject("messages");
  for (const Message& message : messages) {
    json.Key(message.Name()).BeginObject().Field("name", message.Name());
    json.Field("title", message.kind);
    if (message.tombstone) json.Field("description", "A tombstone with the same key follows it.");
    WriteEvent(json, message.Name(), message.key);
    json.EndObject();
  }
  json.BeginObject("unknown").Field("name", "unknown");
  json.Field("description", "A kind that has no schema. Its data was not validated.");
  WriteEvent(json, "unknown", kAnyKey);
  json.EndObject().BeginObject("tombstone").Field("name", "tombstone");
  json.Field("description", "A record with no value and no header: forget what its key names.");
  json.OwnKey("payload").Raw(R"({"title":"Tombstone","type":"null"})");
  WriteKey(json, "That of the event before it.");
  json.EndObject().EndObject();
}

// `narrowing` is a schema for what sets these events apart from others.
void WriteEventSchema(JsonWriter& json, std::string_view name, std::string_view type,
                      std::string_view narrowing) {
  json.Key(Cat("event.", name)).BeginObject().Field("title", Cat(type, "Event"));
  json.BeginArray("allOf").Raw(SchemaRef("envelope")).Raw(narrowing).EndArray().EndObject();
}

void WriteEventSchemas(JsonWriter& json, const std::vector<Message>& messages) {
  for (const Message& message : messages) {
    WriteEventSchema(
        json, message.Name(), message.Type(),
        Cat(R"({"type":"object","required":["dataschema"],"properties":{"type":{"const":)",
            JsonString(message.kind), R"(},"dataschema":{"const":)", JsonString(message.Urn()),
            R"(},"data":)", SchemaRef(message.Name()), "}}"));
  }
  WriteEventSchema(json, "unknown", "Unknown", R"({"not":{"required":["dataschema"]}})");
  json.BeginObject("event.known").Field("title", "KnownEvent").BeginArray("oneOf");
  for (const Message& message : messages) json.Raw(SchemaRef("event." + message.Name()));
  json.EndArray().EndObject();
}

absl::Status WriteSchemas(JsonWriter& json, const std::vector<Message>& messages,
                          const catalog::Catalog& catalog) {
  const auto embed = [&json](const std::string& name, std::string_view type,
                             const absl::StatusOr<schema::Schema>& schema) -> absl::Status {
    SW_TRY(schema.status());
    json.Key(name).Raw(EmbeddedSchema(*schema, "/components/schemas/" + name, type));
    return absl::OkStatus();
  };
  json.BeginObject("schemas").OwnKey("headers").Raw(
      R"({"type":"object","required":["content-type"],"properties":{"content-type":)"
      R"({"type":"string","const":"application/cloudevents+json; charset=UTF-8"}}})");
  SW_TRY(embed("envelope", "Envelope",
               schema::Schema::Compile(FindBuiltIn(kEnvelopePath).value_or(""))));
  for (const Message& message : messages) {
    const catalog::Kind* kind = catalog.Find(message.kind, message.protocol);
    SW_TRY(embed(message.Name(), message.Type(),
                 kind != nullptr ? kind->schema : schema::Schema::Compile(message.schema)));
  }
  WriteEventSchemas(json, messages);
  json.EndObject();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> AsyncApi(const catalog::Catalog& catalog, const Kafka& kafka) {
  const config::Overlay& overlay = catalog.overlay();
  std::vector<Message> messages = ListMessages(overlay);
  std::erase_if(messages, [](const Message& message) { return message.topic.empty(); });

  std::string text;
  JsonWriter json(text);
  json.BeginObject().Field("asyncapi", "3.0.0").BeginObject("info");
  json.Field("title", "shardwire").Field("version", Cat(overlay.protocol));
  json.Field("description",
             "A shard's events, as structured CloudEvents 1.0. De-duplicate on `source` and `id`, "
             "and ignore types, fields and values that you do not know.");
  json.EndObject().Field("defaultContentType", "application/cloudevents+json");
  if (!kafka.brokers.empty()) WriteServers(json, kafka);
  json.BeginObject("channels");
  for (const auto& [topic, spec] : overlay.topics)
    WriteChannel(json, topic, spec.compacted, kafka, messages);
  json.EndObject().BeginObject("operations");
  for (const auto& [topic, spec] : overlay.topics) {
    json.Key("publish." + topic).BeginObject().Field("action", "send");
    json.OwnKey("channel").Raw(Ref("/channels/" + topic)).EndObject();
  }
  json.EndObject().BeginObject("components");
  WriteMessages(json, messages);
  SW_TRY(WriteSchemas(json, messages, catalog));
  json.EndObject().EndObject();
  text += '\n';
  return text;
}

absl::StatusOr<std::map<std::string, std::string, std::less<>>> ContractDocuments(
    const catalog::Catalog& catalog, const Kafka& kafka) {
  std::map<std::string, std::string, std::less<>> documents;
  SW_ASSIGN(documents["/v1/asyncapi"], AsyncApi(catalog, kafka));
  const std::string envelope = Cat("/v1/", kEnvelopePath);
  documents[envelope] = Minified(FindBuiltIn(kEnvelopePath).value_or("{}"));
  std::string& index = documents["/v1/schemas"];
  JsonWriter json(index);
  json.BeginObject().Field("envelope", envelope).BeginArray("schemas");
  for (const Message& message : ListMessages(catalog.overlay())) {
    const std::string path = Cat("/v1/schemas/v", message.protocol, "/", message.kind, ".json");
    documents[path] = Minified(WithoutBom(message.schema));
    // Each file that it refers to is served where the reference leads.
    if (const catalog::Kind* kind = catalog.Find(message.kind, message.protocol)) {
      for (const auto& [name, file] : kind->schema.compiled().files) {
        if (const std::string beside = schema::ResolveUri(path, name).resource;
            beside.starts_with("/v1/schemas/"))
          documents.try_emplace(beside, simdjson::minify(file.root()));
      }
    }
    json.BeginObject().Field("kind", message.kind).Field("protocol", message.protocol);
    json.Field("dataschema", message.Urn()).Field("path", path).EndObject();
  }
  json.EndArray().EndObject();
  index += '\n';
  for (auto& [path, text] : documents) text.shrink_to_fit();
  return documents;
}

}  // namespace shardwire::api
