// What an operator might write instead: lines in, Ajv, and batches out to Kafka. It derives nothing.
//
//   node-service.mjs kafkajs|node-rdkafka PORT BROKERS TOPIC     These keep nothing, and ack nothing.
//   node-service.mjs same-work PORT BROKERS TOPIC DATABASE       CloudEvents, synced before each ack.
//   node-service.mjs validate CORPUS     Prints the invalid count, and the CPU a frame in microseconds.
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import process from "node:process";
import { setImmediate } from "node:timers";
import { URL } from "node:url";

import Ajv from "ajv";
import addFormats from "ajv-formats";
import { Kafka, Partitioners, logLevel } from "kafkajs";

const BATCH = 1500;
const COMMIT_BYTES = 1 << 20;
const HEADERS = [{ "content-type": "application/cloudevents+json; charset=UTF-8" }];

const requireNative = createRequire(new URL("../../build/node-peers/", import.meta.url));

const ajv = addFormats(new Ajv({ strict: false }));
const folder = new URL("../../schemas/v5/", import.meta.url);
const validators = new Map(
  readdirSync(folder).map((name) => [
    name.replace(/\.json$/, ""),
    ajv.compile(JSON.parse(readFileSync(new URL(name, folder), "utf8"))),
  ]),
);

/** @param {string} line */
function judge(line) {
  const frame = JSON.parse(line);
  return { frame, key: frame.serial ?? frame.acct, valid: validators.get(frame.kind)?.(frame) === true };
}

/** @param {string} corpus */
function validate(corpus) {
  const lines = readFileSync(corpus).toString("latin1").split("\n").filter(Boolean);
  const started = process.cpuUsage();
  const invalid = lines.filter((line) => !judge(line).valid).length;
  const { user, system } = process.cpuUsage(started);
  process.stdout.write(`${invalid} ${(user + system) / lines.length}\n`);
}

/** @typedef {(messages: { key?: string, value: string }[]) => Promise<void>} Send */

/**
 * @param {string} brokers
 * @param {string} topic
 * @returns {Promise<Send>}
 */
async function withKafkajs(brokers, topic) {
  const producer = new Kafka({ brokers: [brokers], logLevel: logLevel.ERROR }).producer({
    idempotent: true,
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  await producer.connect();
  return async (messages) => {
    for (let at = 0; at < messages.length; at += BATCH) {
      await producer.send({ topic, acks: -1, messages: messages.slice(at, at + BATCH) });
    }
  };
}

/**
 * It asks for no report of each message, which would cost it more.
 * @param {string} brokers
 */
async function connectLibrdkafka(brokers) {
  const { Producer } = requireNative("node-rdkafka");
  const producer = new Producer({
    "bootstrap.servers": brokers,
    "enable.idempotence": true,
    "linger.ms": 20,
    "queue.buffering.max.messages": 1_000_000,
  });
  await new Promise((ready) => producer.connect().once("ready", ready));
  producer.setPollInterval(100);
  return producer;
}

/**
 * @param {string} brokers
 * @param {string} topic
 * @returns {Promise<Send>}
 */
async function withLibrdkafka(brokers, topic) {
  const producer = await connectLibrdkafka(brokers);
  return async (messages) => {
    for (const { key, value } of messages) producer.produce(topic, null, Buffer.from(value), key);
  };
}

/**
 * @param {string} port
 * @param {Send} send
 */
function serve(port, send) {
  createServer({ highWaterMark: 1 << 20 }, async (socket) => {
    let rest = "";
    for await (const chunk of socket.setEncoding("utf8")) {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      const messages = lines.map((line) => {
        const { key, valid } = judge(line);
        return { key, value: valid ? line : `{"rejected":${line}}` };
      });
      await send(messages);
    }
  }).listen(Number(port), "127.0.0.1");
}

/**
 * All that has arrived shares one row and one sync, as in the sidecar.
 * @param {string} port
 * @param {string} brokers
 * @param {string} topic
 * @param {string} file
 */
async function serveDurably(port, brokers, topic, file) {
  const producer = await connectLibrdkafka(brokers);
  const database = new (requireNative("better-sqlite3"))(file);
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE batches (last INTEGER PRIMARY KEY, seq, events)");
  const insert = database.prepare("INSERT INTO batches VALUES (?, ?, ?)");
  let position = 0;
  createServer((socket) => {
    /** @type {{ key: string, value: Buffer }[]} */
    let pending = [];
    let [rest, bytes, seq] = ["", 0, 0];
    const commit = () => {
      if (pending.length === 0) return;
      insert.run(position, seq, Buffer.concat(pending.map(({ value }) => value)));
      socket.write(`{"kind":"link.ack","seq":${seq}}\n`);
      for (const { key, value } of pending) producer.produce(topic, null, value, key, null, null, HEADERS);
      [pending, bytes] = [[], 0];
    };
    socket.setEncoding("utf8").on("data", (chunk) => {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        const { frame, key = "", valid } = judge(line);
        const type = valid ? frame.kind : "frame.rejected";
        const time = new Date(valid ? frame.t : Date.now()).toISOString();
        const event =
          `{"specversion":"1.0","id":"${++position}","source":"/shards/shard0","type":"${type}","subject":${JSON.stringify(key)},` +
          `"time":"${time}","dataschema":"urn:shardwire:v5:${type}","data":${valid ? line : `{"rejected":${line}}`}}`;
        pending.push({ key: `shard0/${key}`, value: Buffer.from(event) });
        seq = frame.seq;
      }
      if ((bytes += chunk.length) >= COMMIT_BYTES) commit();
      else setImmediate(commit);
    });
  }).listen(Number(port), "127.0.0.1");
}

const [mode, first = "", second = "", third = "", fourth = ""] = process.argv.slice(2);
if (mode === "validate") validate(first);
else if (mode === "same-work") await serveDurably(first, second, third, fourth);
else serve(first, await (mode === "kafkajs" ? withKafkajs : withLibrdkafka)(second, third));
