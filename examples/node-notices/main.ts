// Reads notices from Kafka, and prints each linked account's latest one when it holds news.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import kafkajs from "kafkajs";
import type { AccountNotice, AccountNoticeItem } from "./account-notice.js";
import { ends, type Link, ownerOf, readLinks, readList, type Removal, unlink, writeJson } from "./links.js";

const { values: options } = parseArgs({
  options: {
    brokers: { type: "string", default: "127.0.0.1:9092" },
    "topic-prefix": { type: "string", default: "shardwire" },
    links: { type: "string", default: "links.json" },
    told: { type: "string", default: "told.json" },
  },
});

/** The sidecar's text has no dates, and it holds names that players typed. */
function paragraph({ text, rule, level, outcome, name, dueAt, reclaimBy, ip, at }: AccountNoticeItem): string {
  const date = (instant: string) => new Date(instant).toUTCString();
  const ahead = (instant: string) => Date.parse(instant) > Date.now();
  const parts = [
    ...(text ? [text] : [rule, outcome ?? level, name]), // What an earlier release of the sidecar published has no text.
    dueAt && (ahead(dueAt) ? `Act before ${date(dueAt)}.` : "Act now."),
    reclaimBy && (ahead(reclaimBy) ? `Claim the goods by ${date(reclaimBy)}.` : "The time to claim the goods has passed."),
    ip && `That was on ${date(at)}, from ${ip}.`,
  ];
  return parts.filter(Boolean).join(" ").replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/gu, " ");
}

/** Put your mail or private message here. `account` is "shard/name". */
async function tell(account: string, notice: AccountNotice): Promise<void> {
  console.log(JSON.stringify({ account, items: notice.items.map(paragraph), more: notice.more }));
}

// For each account, the newsAt that it was last told of.
const told = new Map(readList<[string, string]>(options.told));
const save = () => writeJson(options.told, [...told]);
save(); // A file that cannot be written must stop the start, before anybody is told.
// Each removal counts once, since a rollback can bring the account back, and its owner links again.
const handledPath = `${options.told}.removals`;
const handled = new Set(readList<string>(handledPath));

async function tellIfNews(account: string, notice: AccountNotice): Promise<void> {
  const items = notice.items.filter((item) => item.newsAt && !item.doubtful);
  // What is left out must stay news. Only the notice's newsAt speaks for the `more` items.
  const dated = items.length && notice.more ? [notice] : items;
  // The sidecar writes every newsAt in the same form, so they compare as text.
  const newsAt = dated.map((one) => one.newsAt).sort().at(-1);
  if (newsAt && newsAt > (told.get(account) ?? "")) {
    await tell(account, { ...notice, items });
    told.set(account, newsAt);
    save();
  }
}

const notices = `${options["topic-prefix"]}.notices`;
const logins = `${options["topic-prefix"]}.logins`;
const latest = new Map<string, { partition: number; notice: AccountNotice }>();
const removals: [account: string, removal: Removal][] = [];
const readToEnd = new Set<number>(); // An account's notices are all in one partition.
const nextLogin = new Map<number, number>(); // For each partition, the first offset that is unread.

const kafka = new kafkajs.Kafka({ brokers: options.brokers.split(","), logLevel: kafkajs.logLevel.WARN });
const admin = kafka.admin();
// A new group reads from the beginning.
const consumer = kafka.consumer({ groupId: `notices-${randomUUID()}`, allowAutoTopicCreation: false });
consumer.on(consumer.events.START_BATCH_PROCESS, ({ payload }) => {
  if (payload.topic === notices) readToEnd.delete(payload.partition);
});
consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload }) => {
  if (payload.topic === logins) nextLogin.set(payload.partition, Number(payload.lastOffset) + 1);
  else if (payload.offsetLag === "0") readToEnd.add(payload.partition);
});
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

await admin.connect();
await consumer.connect();
await consumer.subscribe({ topics: [notices, logins], fromBeginning: true });
await consumer.run({
  autoCommit: false,
  eachMessage: async ({ partition, message: { key, value } }) => {
    const [account, event] = [String(key), value && JSON.parse(String(value))];
    if (!event) latest.delete(account);
    else if (event.type === "account.notice") latest.set(account, { partition, notice: event.data });
    else if (event.type === "account.removed" || event.type === "account.erased") {
      if (!handled.has(event.id)) removals.push([account, event]);
    }
  },
});

for (;;) {
  // Kafka keeps no order between topics, so a notice waits until the removals before it are read.
  const ready = new Set([...latest.values()].filter(({ partition }) => readToEnd.has(partition)));
  const offsets = await admin.fetchTopicOffsets(logins).catch(() => undefined);
  await sleep(1000);
  if (!offsets?.every(({ partition, low, high }) => Math.max(nextLogin.get(partition) ?? 0, +low) >= +high)) continue;

  const links = new Map(readLinks(options.links).map((link) => [`${link.shard}/${link.acct}`, link]));
  const drop = (account: string, link: Link) => links.delete(account) && unlink(options.links, link);
  for (const [account, removal] of removals) {
    const link = links.get(account);
    if (link && ends(link, removal)) drop(account, link);
    handled.add(removal.id);
  }
  if (removals.splice(0).length) writeJson(handledPath, [...handled]);

  // Nothing is kept of an account with no link, so a newly linked user hears what already stands.
  const unlinked = [...told.keys()].filter((account) => !links.has(account));
  for (const account of unlinked) told.delete(account);
  if (unlinked.length) save();

  for (const [account, link] of links) {
    const last = latest.get(account);
    if (!last || !ready.has(last)) continue;
    const owner = ownerOf(link, last.notice);
    if (owner === "later") drop(account, link);
    if (owner === "same") await tellIfNews(account, last.notice);
  }
}
