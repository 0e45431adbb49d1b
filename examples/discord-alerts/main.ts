// Posts each raised alert to a Discord webhook.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import kafkajs from "kafkajs";
import type { AlertRaised } from "./alert-raised.js";
import { Posted } from "./posted.js";
import { post } from "./webhook.js";
import { wording } from "./wording.js";

/** `data` has this shape only where `type` is alert.raised. */
type AlertEvent = { id: string; source: string; type: string; data: AlertRaised };

const { values: options } = parseArgs({
  options: {
    brokers: { type: "string", default: "127.0.0.1:9092" },
    "topic-prefix": { type: "string", default: "shardwire" },
    group: { type: "string", default: "discord-alerts" },
    posted: { type: "string", default: "posted-alerts.json" },
    initial: { type: "boolean", default: false },
  },
});
const address = process.env.DISCORD_WEBHOOK_URL ?? "";
if (!/^https?:/.test(address) || !URL.canParse(address)) {
  console.error("set DISCORD_WEBHOOK_URL to the webhook's address");
  process.exit(2);
}
const webhook = new URL(address);
webhook.searchParams.set("wait", "true"); // Or Discord confirms before it has stored the message.
const posted = new Posted(options.posted);
const consumer = new kafkajs.Kafka({
  brokers: options.brokers.split(","),
  logLevel: kafkajs.logLevel.WARN,
}).consumer({ groupId: options.group, allowAutoTopicCreation: false, maxWaitTimeInMs: 500 });

let stopping = false;
function stop(error?: unknown): void {
  if (error) {
    console.error(String(error));
    process.exitCode = 1;
  }
  if (!stopping) void consumer.disconnect();
  stopping = true;
}

/** Says what became of the alert, or nothing if a stop came first. */
async function announce(event: AlertEvent, heartbeat: () => Promise<void>) {
  const key = `${event.source} ${event.id}`;
  const content = wording(event.source, event.data);
  const expiresAt = Date.parse(event.data.expiresAt);
  if (posted.has(key)) return "repeated";
  if (event.data.initial && !options.initial) return "initial";
  if (!content) return "unknown rule";

  let retryAt = 0;
  let backoffMs = 250;
  while (!stopping) {
    if (Date.now() >= expiresAt) return "expired";
    await heartbeat(); // Keeps our place in the group through a long wait.
    if (Date.now() < retryAt) {
      await sleep(100);
    } else if (Date.now() < expiresAt) {
      const outcome = await post(webhook, content);
      if (outcome === "posted") {
        posted.add(key, expiresAt);
        return outcome;
      }
      console.error(`${event.id}: the webhook ${outcome.trouble}; trying again`);
      retryAt = Date.now() + Math.max(outcome.retryAfterMs, backoffMs);
      backoffMs = Math.min(2 * backoffMs, 60_000);
    }
  }
  return undefined;
}

await consumer.connect();
await consumer.subscribe({ topic: `${options["topic-prefix"]}.alerts`, fromBeginning: true });
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || stop(payload.error));
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop());

await consumer.run({
  eachBatchAutoResolve: false, // An offset moves only once its alert is dealt with.
  eachBatch: async ({ batch, resolveOffset, heartbeat }) => {
    try {
      for (const { value, offset } of batch.messages) {
        const event: AlertEvent | null = JSON.parse(String(value));
        if (event?.type === "alert.raised") {
          const fate = await announce(event, heartbeat);
          if (!fate) return;
          console.log(`${event.id}: ${fate}`);
        }
        resolveOffset(offset);
      }
    } catch (error) {
      // The client recovers from its own errors, such as a rebalance, and delivers again.
      if (error instanceof Error && error.name.startsWith("KafkaJS")) throw error;
      stop(error);
    }
  },
});
